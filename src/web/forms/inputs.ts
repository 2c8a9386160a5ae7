// A form's inputs follow from the fields of a kind and the options of a watcher.
import { UserError } from '../../core/errors.js';
import type { Field, Fields } from '../../core/fields.js';
import { OPTIONS } from '../../core/options.js';
import type { WatcherChanges } from '../../core/requests.js';
import { typedValue } from '../../core/typed-value.js';
import { own, type JsonObject } from '../../core/values.js';
import { capitalised, inWords } from '../parts/values.js';
import { KEY_WORDS, OPTION_WORDS } from './words.js';

export interface Input {
  /** The input's name as an error gives it, such as `expires` or `config.url`. */
  name: string;
  label: string;
  hint: string;
  field: Field;
}

const CONFIG = 'config.';

export const OPTION_INPUTS: Input[] = OPTIONS.map((option) => {
  const [label = inWords(option.name), hint = option.help ?? option.schema.description] =
    OPTION_WORDS[option.name] ?? [];
  return { name: option.name, label, hint: capitalised(hint), field: option };
});

/** The inputs for a kind's keys. */
export function keyInputs(kind: string, fields: Fields): Input[] {
  return Object.entries(fields).map(([key, field]) => {
    const [
      label = inWords(key),
      hint = field.schema.description.replace('may be repeated', 'one on each line'),
    ] = own(KEY_WORDS, `${kind}.${key}`) ?? own(KEY_WORDS, key) ?? [];
    return { name: CONFIG + key, label, hint, field };
  });
}

/** An input that belongs to no kind. The field's description is its hint. */
export const inputFor = (name: string, label: string, field: Field): Input => ({
  name,
  label,
  hint: field.schema.description,
  field,
});

export const configKeyOf = ({ name }: Input) =>
  name.startsWith(CONFIG) ? name.slice(CONFIG.length) : undefined;

/** Reads an input's text with plain newlines. A browser sends each line break as CR LF. */
export const typedIn = (form: URLSearchParams, name: string) =>
  (form.get(name) ?? '').replaceAll('\r\n', '\n');

export type Changes = WatcherChanges & { config: JsonObject };

/** Reads the inputs that were filled in, each as its field's type. An input that cannot be read gives an error. */
export function readInputs(form: URLSearchParams, inputs: readonly Input[]): [Changes, UserError[]] {
  const [options, config, errors]: [JsonObject, JsonObject, UserError[]] = [{}, {}, []];
  for (const input of inputs) {
    const { name, field } = input;
    const typed = typedIn(form, name);
    if (typed.trim() === '') {
      if (field.required) errors.push(new UserError((nameOf) => `${nameOf(name)} is empty. Fill it in.`));
      continue;
    }
    const key = configKeyOf(input);
    const hasDecimalPoint = field.hasDecimalPoint ?? typedIn(form, `${CONFIG}jq`) !== '';
    try {
      // A space at the end of a pattern is part of it.
      const text = field.form === 'pattern' ? typed : typed.trim();
      (key ? config : options)[key ?? name] = typedValue(name, field.form, [text], hasDecimalPoint);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push(error);
    }
  }
  // As at the command line, a date's zone is also the zone of the other typed times.
  return [{ ...options, config, timezone: typedIn(form, `${CONFIG}timezone`).trim() || undefined }, errors];
}
