// This file turns an entry's values into the text that a person would type for them.

import { commandText } from '../../core/command-line.js';
import { formatDuration, MINUTE } from '../../core/duration.js';
import { refusalOf } from '../../core/errors.js';
import { field } from '../../core/fields.js';
import { formatJson } from '../../core/json.js';
import { storedValue, type NamedOption } from '../../core/options.js';
import { timeIfValid } from '../../core/time.js';
import { isObject, own } from '../../core/values.js';
import { textOr, type Entry } from '../../core/watcher.js';
import { checkZone, formatClock, localDay } from '../../core/zone.js';
import type { Home } from '../../home/home.js';
import { isJob } from '../../kinds/job.js';
import { kindOf } from '../../kinds/table.js';
import { maskedValue } from '../../secrets/configs.js';
import { configKeyOf, inputFor, keyInputs, OPTION_INPUTS, type Input } from './inputs.js';

export interface StoredInput extends Input {
  /** The value as text, with any secret left out. */
  text: string;
  hasSecret: boolean;
}

/** The zone in which a watcher's times are shown and typed. */
export function zoneOfEntry({ config }: Entry, home: Home): string {
  const zone = textOr(config?.timezone, undefined);
  return zone && !refusalOf(() => checkZone(zone)) ? zone : home.settings.timezone;
}

function textOf(value: unknown, { field: spec }: Input, zone: string): string {
  if (value === undefined || value === null || value === false) return '';
  if (value === true) return 'on';
  if ((spec as NamedOption).inMinutes && Number(value) > 0) return formatDuration(Number(value) * MINUTE);
  const instant = spec.form === 'time' ? timeIfValid(value) : undefined;
  if (instant !== undefined) return `${localDay(instant, zone).date} ${formatClock(instant, zone)}`;
  if (Array.isArray(value))
    return spec.form === 'command'
      ? commandText(value.map(String))
      : value.join(spec.form === 'lines' ? '\n' : ', ');
  return typeof value === 'string' ? value.replace(/\r\n?/g, '\n') : formatJson(value, 0);
}

function withoutSecrets(key: string, text: string, { secrets }: Home): string {
  return secrets.redactKnown(String(maskedValue(key, text)));
}

/**
 * Builds the inputs for an entry, which may be invalid. A job's token is left out, since the user has no need
 * to read or change it.
 */
export function storedInputs(entry: Entry, home: Home): StoredInput[] {
  const kind = kindOf(entry);
  const config = isObject(entry.config) ? entry.config : {};
  const zone = zoneOfEntry(entry, home);
  const known = kind?.fields ?? {};
  const unknown = Object.keys(config)
    .filter((key) => !own(known, key))
    .map((key) =>
      inputFor(
        `config.${key}`,
        key,
        field.text(kind ? 'This kind has no such key. Empty it, and fill in the right one' : ''),
      ),
    );
  const keys = isJob(entry) ? [] : [...keyInputs(String(entry.kind), known), ...unknown];
  return [...keys, ...OPTION_INPUTS].map((input) => {
    const key = configKeyOf(input);
    const whole = textOf(key ? config[key] : storedValue(entry, input.field as NamedOption), input, zone);
    const text = withoutSecrets(key ?? '', whole, home);
    return { ...input, text, hasSecret: text !== whole };
  });
}
