// A form's inputs follow from the fields of a kind and the options of a watcher.
import { UserError } from '../../core/errors.js';
import type { Field, Fields } from '../../core/fields.js';
import { type OptionName, OPTIONS } from '../../core/options.js';
import type { WatcherChanges } from '../../core/requests.js';
import { typedValue } from '../../core/typed-value.js';
import type { JsonObject } from '../../core/values.js';
import { capitalised, inWords } from '../parts/values.js';

export interface Input {
  /** The input's name as an error gives it, such as `expires` or `config.url`. */
  name: string;
  label: string;
  hint: string;
  field: Field;
}

const CONFIG = 'config.';

/** Labels and hints for the options whose command-line name and help do not suit a page. */
const OPTION_WORDS: Partial<Record<OptionName, [label: string, hint?: string]>> = {
  escalate: [
    'What to do then',
    'It goes into the message. Write it for somebody who has forgotten all about it',
  ],
  title: ['Title', 'Left empty, one is made up'],
  by: ['Expected by', 'Such as "friday". If it has not happened by then you are told, and it keeps watching'],
  otherwise: ['If it is late'],
  on_expiry: ['If it expires'],
  every: ['Check every', 'Such as 1h; default 15m'],
  notify: ['Channels', 'Instead of the default ones, with commas between'],
  for: ['Must hold for'],
  recovered: ['Tell recovery'],
  nag: ['Remind every', 'Until you press Done, at most 10 times'],
  project: ['Project', 'A name to keep it apart from others'],
};

export const OPTION_INPUTS: Input[] = OPTIONS.map((option) => {
  const [label = inWords(option.name), hint = option.help ?? option.schema.description] =
    OPTION_WORDS[option.name] ?? [];
  return { name: option.name, label, hint: capitalised(hint), field: option };
});

export function inputsFor(fields: Fields, prefix = CONFIG): Input[] {
  return Object.entries(fields).map(([key, field]) => ({
    name: prefix + key,
    label: inWords(key),
    hint: field.schema.description,
    field,
  }));
}

export const configKeyOf = ({ name }: Input) =>
  name.startsWith(CONFIG) ? name.slice(CONFIG.length) : undefined;

/** Reads an input's text with plain newlines. A browser sends each line break as CR LF. */
export const typedIn = (form: URLSearchParams, name: string) =>
  (form.get(name) ?? '').replaceAll('\r\n', '\n');

/** Reads the inputs that were filled in, each as its field's type. */
export function changesIn(
  form: URLSearchParams,
  inputs: readonly Input[],
): WatcherChanges & { config: JsonObject } {
  const options: JsonObject = {};
  const config: JsonObject = {};
  for (const input of inputs) {
    const { name, field } = input;
    const typed = typedIn(form, name);
    if (typed.trim() === '') {
      if (field.required) throw new UserError((nameOf) => `${nameOf(name)} is empty. Fill it in.`);
      continue;
    }
    const key = configKeyOf(input);
    // A space at the end of a pattern is part of it.
    (key ? config : options)[key ?? name] = typedValue(
      name,
      field.form,
      [field.form === 'pattern' ? typed : typed.trim()],
      field.hasDecimalPoint ?? typedIn(form, `${CONFIG}jq`) !== '',
    );
  }
  // As at the command line, a date's zone is also the zone of the other typed times.
  return { ...options, config, timezone: typedIn(form, `${CONFIG}timezone`).trim() || undefined };
}
