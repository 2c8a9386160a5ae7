import { DAY, MINUTE, parseDuration } from '../core/duration.js';
import { labelled, UserError, withLabel } from '../core/errors.js';
import { MAX_EVENTS, MAX_LIFE_DAYS } from '../core/limits.js';
import type { WatcherChanges } from '../core/requests.js';
import { quoted } from '../core/text.js';
import { type Instant, stamp, wholeSeconds } from '../core/time.js';
import { parseTypedTime } from '../core/typed-time.js';
import { type JsonObject, own, withoutUndefined } from '../core/values.js';
import type { Entry } from '../core/watcher.js';
import { checkZone, formatLocal } from '../core/zone.js';
import type { Kind } from '../kinds/kind.js';
import type { Home } from '../store/home.js';
import { absoluteGlob, absolutePath } from '../system/paths.js';

export const DEFAULT_LIFE = 30 * DAY;
const LONGEST_LIFE = MAX_LIFE_DAYS * DAY;

export const flagOf = (key: string) => `--${key.replaceAll('_', '-')}`;

/** Paths are made absolute at once: cron will not start where the user stood. */
export function withAbsolutePaths(kind: Kind, config: JsonObject, { world }: Home): JsonObject {
  const entries = Object.entries(config).map(([key, value]) => {
    const form = own(kind.fields, key)?.form;
    if (typeof value !== 'string' || value === '' || (form !== 'path' && form !== 'glob'))
      return [key, value];
    return [key, (form === 'path' ? absolutePath : absoluteGlob)(value, world.cwd(), world.env)];
  });
  return Object.fromEntries(entries) as JsonObject;
}

/** Reads what a person typed, at one moment and in their zone, into what is stored. */
export class TypedInput {
  readonly now: Instant;
  readonly zone: string;

  constructor(
    readonly home: Home,
    timezone: string | undefined,
  ) {
    this.now = home.world.now();
    this.zone =
      timezone === undefined ? home.settings.timezone : withLabel('--timezone', () => checkZone(timezone));
  }

  async time(key: string, text: string, { endOfDay = false } = {}): Promise<Instant> {
    return parseTypedTime(text, { now: this.now, zone: this.zone, endOfDay }).catch((error: unknown) => {
      throw labelled(flagOf(key), error);
    });
  }

  async config(kind: Kind, typed: JsonObject = {}): Promise<JsonObject> {
    const config = withAbsolutePaths(kind, withoutUndefined(typed), this.home);
    for (const [key, value] of Object.entries(config)) {
      const form = own(kind.fields, key)?.form;
      if (form === 'time' && typeof value === 'string') config[key] = stamp(await this.time(key, value));
      if (form === 'duration' && typeof value === 'string')
        withLabel(flagOf(key), () => parseDuration(value));
    }
    return config;
  }

  /** The entry's fields that the changes set, but for `config`. */
  async fields(changes: WatcherChanges): Promise<Partial<Entry>> {
    const { title, escalate, on_expiry, notify, unless, max_events, key, every, starts, expires } = changes;
    for (const name of ['title', 'escalate', 'key', 'loop', 'unless'] as const) {
      if (changes[name]?.trim() === '') throw new UserError(`${flagOf(name)} is empty. Give it a value.`);
    }
    if (max_events !== undefined && !(max_events >= 1 && max_events <= MAX_EVENTS)) {
      throw new UserError(`--max-events ${max_events} is out of range. Give 1 to ${MAX_EVENTS}.`);
    }
    return withoutUndefined({
      title,
      escalate,
      on_expiry,
      notify,
      unless,
      max_events,
      key,
      linked_loop: changes.loop,
      cadence_minutes:
        every === undefined ? undefined : withLabel('--every', () => parseDuration(every)) / MINUTE,
      starts_at: starts === undefined ? undefined : stamp(await this.time('starts', starts)),
      expires_at: expires === undefined ? undefined : stamp(await this.expiry(expires)),
    });
  }

  async expiry(typed: string): Promise<Instant> {
    const moment = await this.time('expires', typed, { endOfDay: true });
    if (moment <= this.now)
      throw new UserError(
        `--expires ${quoted(typed)} is ${formatLocal(moment, this.zone)}, which is in the past. Give a later time.`,
      );
    if (moment - this.now > LONGEST_LIFE) {
      throw new UserError(
        `--expires ${quoted(typed)} is past the ${MAX_LIFE_DAYS}-day cap. Use ${MAX_LIFE_DAYS}d or less, and renew it later.`,
      );
    }
    return moment;
  }

  /** `life` after the last of the moments that it waits for, within the cap. */
  defaultExpiry(life: number, ...awaited: (Instant | undefined)[]): string {
    const from = Math.max(this.now, ...awaited.map((moment) => moment ?? 0));
    return stamp(wholeSeconds(Math.min(from + life, this.now + LONGEST_LIFE)));
  }
}
