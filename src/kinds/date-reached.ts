import { field, required, type Values } from '../core/fields.js';
import type { KindFacts } from '../core/kind-facts.js';
import { count } from '../core/text.js';
import { parseTime, stamp } from '../core/time.js';
import { formatLocal, minusCalendarDays, zoneName } from '../core/zone.js';
import { defineKind, ifValid } from './kind.js';

const fields = {
  date: { ...required(field.time('The date, with or without a time')), zoneKey: 'timezone' },
  lead_days: field.integer('Fire this many calendar days before it', { type: 'number', maximum: 36_600 }),
  timezone: field.zone('The zone whose calendar counts, and of a date with no offset; default UTC'),
};
type Config = Values<typeof fields>;

const dateOf = ({ date, timezone }: Config) => parseTime(date, { zone: timezone });
const momentOf = (config: Config) =>
  minusCalendarDays(dateOf(config), config.lead_days ?? 0, config.timezone ?? 'UTC');
const shown = (config: Config) => formatLocal(dateOf(config), config.timezone ?? 'UTC');

/** The getters are in a class because an object literal with getters is slow to make, and each sweep makes many. */
class DateFacts implements KindFacts {
  isImmediate = true;

  constructor(private readonly config: Config) {}

  get moment() {
    return ifValid(() => momentOf(this.config));
  }

  get date() {
    return ifValid(() => ({ at: dateOf(this.config), zone: this.config.timezone ?? 'UTC' }));
  }
}

export const dateReached = defineKind({
  summary: 'a date has come, or is a number of days away',
  example: '"in 30 days" --lead-days 5 --then "Make a new deploy token."',
  fields,
  title: shown,
  facts: (config) => new DateFacts(config as Config),
  admit(config, { zone }) {
    if (zone !== undefined) config.timezone ??= zoneName(zone);
  },
  check(config, _memory, { now }) {
    const data = { date: stamp(dateOf(config)) };
    if (now < momentOf(config))
      return {
        yes: false,
        seen: `waiting until ${formatLocal(momentOf(config), config.timezone ?? 'UTC')}`,
        data,
      };
    const state = now >= dateOf(config) ? 'has come' : `is within ${count(config.lead_days ?? 0, 'day')}`;
    return { yes: true, seen: `${shown(config)} ${state}`, data };
  },
});
