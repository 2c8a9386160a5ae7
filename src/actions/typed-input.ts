import { DAY, MINUTE, parseDuration } from '../core/duration.js';
import { aboutField, UserError, withField } from '../core/errors.js';
import { parseExpectation } from '../core/expectation.js';
import { MAX_LIFE_DAYS } from '../core/limits.js';
import { OPTIONS, watcherOptions, type NamedOption } from '../core/options.js';
import type { WatcherChanges } from '../core/requests.js';
import { quoted } from '../core/text.js';
import { stamp, wholeSeconds, type Instant } from '../core/time.js';
import { parseTimeToTell, parseTypedTime } from '../core/typed-time.js';
import { own, withoutUndefined, type JsonObject } from '../core/values.js';
import type { Entry } from '../core/watcher.js';
import { checkZone, formatLocal } from '../core/zone.js';
import { withAbsolutePaths } from '../definitions/portable.js';
import type { Home } from '../home/home.js';
import { allowedProject } from '../home/project.js';
import type { Kind } from '../kinds/kind.js';

const LONGEST_LIFE = MAX_LIFE_DAYS * DAY;

/** What a bare day means: its start, its end, or 09:00 if somebody is to be told then. */
interface Reading {
  endOfDay?: boolean;
  isToTell?: boolean;
}

/** Converts what a person typed into stored values, at one fixed moment and in the person's zone. */
export class TypedInput {
  readonly now: Instant;
  readonly zone: string;

  constructor(
    readonly home: Home,
    timezone: string | undefined,
  ) {
    this.now = home.world.now();
    this.zone =
      timezone === undefined ? home.settings.timezone : withField('timezone', () => checkZone(timezone));
  }

  async time(field: string, text: string, { endOfDay = false, isToTell }: Reading = {}): Promise<Instant> {
    return (isToTell ? parseTimeToTell : parseTypedTime)(text, {
      now: this.now,
      zone: this.zone,
      endOfDay,
    }).catch((error: unknown) => {
      throw aboutField(field, error);
    });
  }

  async config(kind: Kind, typed: JsonObject = {}): Promise<JsonObject> {
    const config = withAbsolutePaths(kind, withoutUndefined(typed), this.home);
    for (const [key, value] of Object.entries(config)) {
      const form = own(kind.fields, key)?.form;
      if (form === 'time' && typeof value === 'string')
        config[key] = stamp(await this.time(`config.${key}`, value));
      if (form === 'duration' && typeof value === 'string')
        withField(`config.${key}`, () => parseDuration(value));
    }
    return config;
  }

  /** The options that the changes set, as the entry stores them. */
  async options(changes: WatcherChanges): Promise<Partial<Entry>> {
    const stored: JsonObject = {};
    for (const option of OPTIONS) {
      const typed = changes[option.name];
      if (typed !== undefined) stored[option.storedAs] = await this.#option(option, typed);
    }
    return stored;
  }

  async #option(option: NamedOption, typed: unknown): Promise<unknown> {
    const { name: field, form } = option;
    if (field === 'expires') return stamp(await this.expiry(typed as string));
    if (field === 'project') return allowedProject(typed as string, this.home);
    if (field === 'expect_every')
      withField(field, () => parseExpectation(String(typed), this.now, this.zone));
    if (form === 'time') return stamp(await this.time(field, typed as string, option));
    if (form === 'duration') {
      const duration = withField(field, () => parseDuration(typed as string));
      return option.inMinutes ? duration / MINUTE : typed;
    }
    if (form === 'text' && !option.mayBeEmpty && String(typed).trim() === '')
      throw new UserError((name) => `${name(field)} is empty. Give it a value.`);
    const { minimum = 0, maximum = Infinity } = option.schema as { minimum?: number; maximum?: number };
    if (form === 'integer' && !(Number(typed) >= minimum && Number(typed) <= maximum))
      throw new UserError(
        (name) => `${name(field)} ${String(typed)} is out of range. Give ${minimum} to ${maximum}.`,
      );
    return typed;
  }

  /** Parses a time that must be in the future, and at most `days` away. */
  async timeAhead(field: string, typed: string, days: number, reading?: Reading): Promise<Instant> {
    const moment = await this.time(field, typed, reading);
    if (moment <= this.now)
      throw new UserError(
        (name) =>
          `${name(field)} ${quoted(typed)} is ${formatLocal(moment, this.zone)}, which is in the past. Give a later time.`,
      );
    if (moment - this.now > days * DAY)
      throw new UserError(
        (name) =>
          `${name(field)} ${quoted(typed)} is past the ${days}-day cap. Use ${days}d or less, and ${field === 'expires' ? 'renew it' : 'extend it'} later.`,
      );
    return moment;
  }

  expiry(typed: string): Promise<Instant> {
    return this.timeAhead('expires', typed, MAX_LIFE_DAYS, watcherOptions.expires);
  }

  /** The time that is `life` after the latest of now and `awaited`, or the longest life allowed if that is sooner. */
  defaultExpiry(life: number, ...awaited: (Instant | undefined)[]): string {
    const from = Math.max(this.now, ...awaited.map((moment) => moment ?? 0));
    return stamp(wholeSeconds(Math.min(from + life, this.now + LONGEST_LIFE)));
  }
}
