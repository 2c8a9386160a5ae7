import { admitPattern } from '../../content/matching/lines.js';
import { keyed, messageOf, UserError, type Wording } from '../../core/errors.js';
import { cut, folded, oneLine, quoted } from '../../core/text.js';
import type { Settings } from '../../home/config.js';
import { isSafeMethod } from '../../system/http.js';
import { boundsText, hasBounds, whyBoundsInvalid } from '../bounds.js';
import { admitIgnore, whyNotCompared } from '../changed.js';
import { atMostOne, defineKind } from '../kind.js';
import { pickedWords, whyNotPicked } from '../pick-fields.js';
import { placeOf, urlFacts, whyUrlInvalid } from './address.js';
import { contentKeyOf, fields, PAGE_COMPARISON_KEYS, readsContent, type Config } from './fields.js';
import { inWords } from './in-words.js';
import type { Memory } from './memory.js';

const JQ_DOES_NOT_COMPILE = 3;
const TRIAL_TIME = 5000;

const hasCondition = (config: Config) =>
  Boolean(config.text ?? config.match ?? config.jq ?? config.absent) || hasBounds(config);

/** An entry is only data, so a request that may change something needs the config's leave. */
function whyNotRequested(config: Config, settings: Settings): Wording | undefined {
  const { method = 'GET', body, url } = config;
  const content = contentKeyOf(config);
  if (body !== undefined && isSafeMethod(method)) return keyed`{body} needs {method}, such as POST.`;
  if (method === 'GET') return undefined;
  if (method === 'HEAD' && content)
    return keyed`{method} HEAD brings no page, which ${{ key: content }} needs.`;
  const { origin } = new URL(url);
  return isSafeMethod(method) || settings.http.get(origin)?.methods?.includes(method)
    ? atMostOne(config, 'method', 'render')
    : keyed`{method} ${method} is not allowed for that site. Add methods = ["${method}"] under [http."${origin}"] in config.toml.`;
}

function whyInvalid(config: Config, settings: Settings): Wording | undefined {
  const { text, match, jq, changed, absent, selector, status = 200 } = config;
  const unreachable = whyUrlInvalid(config, settings);
  if (unreachable) return unreachable;
  const asks = Boolean(text ?? match ?? jq ?? config.pick) || changed || hasBounds(config);
  const content = contentKeyOf(config);
  if (content && status >= 300)
    return keyed`{status} ${status} cannot be used with ${{ key: content }}, which needs a 2xx answer. Keep one.`;
  if (config.within && !config.down) return keyed`{within} needs {down}, since it says what healthy is.`;
  if (absent && !text && !match && !config.pick)
    return keyed`{absent} needs {text} or {match}, to say what should be gone.`;
  if (config.attribute && !selector)
    return keyed`{attribute} needs {selector}, to say whose attribute it is.`;
  if (config.charset && !content)
    return keyed`{charset} needs {text}, {match}, {jq} or {changed}: without them the page is not read.`;
  if (selector && !asks)
    return keyed`{selector} needs {text}, {match} or {changed}, or {jq}, {below} or {above}, to say what to look for.`;
  const part = (['line', 'without'] as const).find((key) => config[key]);
  if (part && !asks)
    return keyed`${{ key: part }} needs {text}, {match}, {changed}, {below} or {above}, to say what to look for.`;
  if (config.label && !selector) return keyed`{label} needs {selector}, to say what it stands before.`;
  if (config.render && !asks)
    return keyed`{render} needs {text}, {match}, {changed}, {below} or {above}, to say what to look for.`;
  if (config.require_text && !asks)
    return keyed`{require_text} only guards {text}, {match}, {jq} or {changed}. To wait for words, use {text}.`;
  return (
    whyNotRequested(config, settings) ??
    atMostOne(config, 'down', 'changed') ??
    atMostOne(config, 'down', 'pick') ??
    atMostOne(config, 'down', 'render') ??
    atMostOne(config, 'text', 'match') ??
    atMostOne(config, 'text', 'changed') ??
    atMostOne(config, 'pick', 'selector') ??
    atMostOne(config, 'pick', 'line') ??
    atMostOne(config, 'pick', 'jq') ??
    whyNotPicked(config) ??
    whyNotCompared({ ...config, changed: changed ?? (config.pick && !hasCondition(config)) }, 'whole_page') ??
    whyBoundsInvalid(config, 'text', 'match', 'changed')
  );
}

async function admit(config: Config): Promise<void> {
  const { match, jq, selector, without = [], charset, text, pick } = config;
  if (text !== undefined && folded(text).trim() === '')
    throw new UserError(keyed`{text} has no words in it. Give some.`);
  if (charset !== undefined && !(await import('@exodus/bytes/encoding.js')).normalizeEncoding(charset))
    throw new UserError(
      keyed`{charset} ${quoted(charset)} is not a known encoding. Give one such as windows-1252 or shift_jis.`,
    );
  admitIgnore(config.ignore);
  await admitPattern(match);
  await admitSelector(selector);
  for (const each of without) await admitSelector(each, 'without');
  if (pick !== undefined && config.absent && !text && !match) config.text = pick;
  if (pick !== undefined && !hasCondition(config)) config.changed = true;
  if (jq === undefined) return;
  const { offload } = await import('../../content/threads/offload.js');
  const { exitCode, error = '' } = await offload('tryJq', jq, AbortSignal.timeout(TRIAL_TIME));
  if (exitCode === JQ_DOES_NOT_COMPILE)
    throw new UserError(keyed`{jq} ${quoted(jq)} is not a valid filter: ${cut(oneLine(error), 200)}`);
}

export async function admitSelector(selector: string | undefined, key = 'selector'): Promise<void> {
  if (selector === undefined) return;
  const { offload } = await import('../../content/threads/offload.js');
  await offload('trySelector', selector, AbortSignal.timeout(TRIAL_TIME)).catch((error: unknown) => {
    throw new UserError(keyed`${{ key }} ${quoted(selector)} is not a CSS selector: ${messageOf(error)}`);
  });
}

function title(config: Config): string {
  const { text, match, jq, changed, absent, down, status } = config;
  const where = placeOf(config.url);
  if (down) return `${where} is down`;
  if (!readsContent(config)) return `${where} ${status ? `answers ${status}` : 'is up'}`;
  const part =
    pickedWords(config) ??
    config.line ??
    (jq === undefined && !config.selector ? undefined : inWords(jq ?? config.selector ?? ''));
  if (changed) return `${where} changed${part ? `: ${part}` : ''}`;
  if (hasBounds(config)) return `${where}: ${part || 'the number'} is ${boundsText(config)}`;
  return (text ?? match)
    ? `${where} ${absent ? 'no longer has' : 'has'} ${text ?? match}`
    : `${where}: ${part || 'it has a value'}`;
}

export const http = defineKind<typeof fields, Memory>({
  summary: 'a URL answers, holds some text or JSON value, or changed',
  example: 'https://shop.example/kettle --selector .stock --text "In stock" --then "Order it."',
  fields,
  title,
  facts: ({ url, changed, pick, down }) =>
    urlFacts(
      url,
      {
        reportsState: !changed,
        isService: down === true,
        needsBaseline: pick !== undefined || undefined,
        hasDoubts: true,
        comparisonKeys: changed ? PAGE_COMPARISON_KEYS : [],
      },
      'has stopped changing',
    ),
  whyInvalid,
  admit,
  afterConfirm: (memory, key) =>
    memory.standIn?.key === key
      ? { lasting: memory.lasting, known: memory.known, hadOwnPage: memory.hadOwnPage, ...memory.standIn }
      : memory,
  check: async (config, memory, context) =>
    (await import('./check-http.js')).checkHttp(config, memory, context),
});
