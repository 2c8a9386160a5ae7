import { field, tuning, type Values } from '../../core/fields.js';
import { boundFields } from '../bounds.js';
import { COMPARISON_KEYS, comparisonFields } from '../changed.js';
import { pickFields } from '../pick-fields.js';
import { labelField, renderField, urlField } from './address.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;

export const fields = {
  url: urlField,
  status: field.integer('Yes when it answers with this status; default 200', { minimum: 200, maximum: 599 }),
  down: field.flag('Yes when it is not healthy; status, text, match, jq and within then say what healthy is'),
  within: field.duration('With down: a slower answer is not healthy'),
  method: field.choice("Any but GET and HEAD must be among its origin's methods in config.toml", METHODS),
  body: field.text('What the request carries', { maxLength: 65_536 }),
  text: field.text(
    'Yes when the page or value holds these words, whatever their case, spacing, quotes and dashes',
  ),
  match: field.pattern(
    'Yes when the page or value fits this regular expression; with changed, an added line must',
  ),
  jq: field.text('A jq filter over a JSON answer; alone, yes on any value but null and false', {
    maxLength: 4096,
  }),
  ...pickFields,
  line: field.text('Look only at the lines that hold these words', { maxLength: 1024 }),
  selector: field.text('Look only within this CSS selector', { maxLength: 1024 }),
  label: labelField,
  without: field.lines('Leave out what this CSS selector picks; may be repeated'),
  attribute: field.text('Read this attribute of what selector picks, not its text', { maxLength: 256 }),
  charset: field.text('The encoding of a page that declares none; default UTF-8', { maxLength: 64 }),
  absent: field.flag('Yes when text or match is not there'),
  changed: field.flag('Yes when the page or value changes'),
  ...comparisonFields,
  whole_page: field.flag('With changed: menus, the footer and "2 hours ago" count too'),
  ...boundFields,
  render: renderField,
  require_text: tuning(
    field.text(
      'Words that only the right page has. Without them, the page is taken for a login or a captcha',
    ),
  ),
};
export type Config = Values<typeof fields>;

export const PAGE_COMPARISON_KEYS = [...COMPARISON_KEYS, 'line', 'without', 'whole_page'];

const CONTENT_KEYS = [
  'text',
  'match',
  'jq',
  'pick',
  'line',
  'selector',
  'without',
  'absent',
  'changed',
  'require_text',
  'below',
  'above',
  'render',
] as const;

/** Finds the first config key that needs the page's content. A bound of 0 counts as set. */
export const contentKeyOf = (config: Config) => CONTENT_KEYS.find((key) => config[key] || config[key] === 0);

export function readsContent(config: Config): boolean {
  return contentKeyOf(config) !== undefined;
}
