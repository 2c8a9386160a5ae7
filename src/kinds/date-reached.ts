import { refusalOf } from '../core/errors.js';
import { field, required, type Values } from '../core/fields.js';
import { count } from '../core/text.js';
import { parseTime, stamp } from '../core/time.js';
import { formatLocal, minusCalendarDays, zoneName } from '../core/zone.js';
import { defineKind } from './kind.js';

const fields = {
  date: required(field.time('The date, with or without a time')),
  lead_days: field.integer('Fire this many calendar days before it', { type: 'number', maximum: 36_600 }),
  timezone: field.zone('The zone whose calendar counts, and of a date with no offset; default UTC'),
};
type Config = Values<typeof fields>;

const dateOf = ({ date, timezone }: Config) => parseTime(date, { zone: timezone });
const momentOf = (config: Config) =>
  minusCalendarDays(dateOf(config), config.lead_days ?? 0, config.timezone ?? 'UTC');
const shown = (config: Config) => formatLocal(dateOf(config), config.timezone ?? 'UTC');

export const dateReached = defineKind({
  summary: 'a date has come, or is a number of days away',
  example: '"in 30 days" --lead-days 5 --then "Make a new deploy token."',
  fields,
  title: shown,
  moment: momentOf,
  date: (config) => ({ at: dateOf(config), zone: config.timezone ?? 'UTC' }),
  isImmediate: () => true,
  admit(config, { zone }) {
    if (zone !== undefined) config.timezone ??= zoneName(zone);
  },
  afterEdit(config, changed, timezone) {
    if ('date' in changed && timezone) config.timezone = timezone;
  },
  shownConfig(config) {
    const isDate = typeof config.date === 'string' && typeof config.timezone === 'string';
    return isDate && !refusalOf(() => shown(config as Config))
      ? { ...config, date: shown(config as Config) }
      : config;
  },
  withDate: (config, date) => ({ ...config, date }),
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
