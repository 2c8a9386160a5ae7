import { DAY, formatDuration } from '../../core/duration.js';
import { Ambiguity, explain, Problem, refusalOf, UserError } from '../../core/errors.js';
import { expectationOf } from '../../core/expectation.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { suggest } from '../../core/nearest.js';
import { hasEnded, hasFired, lifeOf } from '../../core/phase.js';
import { HIDDEN } from '../../core/secrets/inline.js';
import { oneLine, quoted } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import type { JsonObject } from '../../core/values.js';
import {
  isOngoing,
  isTimerTitle,
  nagChannels,
  type Entry,
  type StoredEntry,
  type Watcher,
} from '../../core/watcher.js';
import { calendarDaysBetween, formatLocal, localDay } from '../../core/zone.js';
import type { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { validateConfig } from '../../engine/registry/validate.js';
import { commandFor, type Home } from '../../home/home.js';
import { dateKeyOf } from '../../kinds/configs.js';
import { defaultNextAction, defaultTitle } from '../../kinds/defaults.js';
import { factsOf, kindNamed, kindOf } from '../../kinds/table.js';
import { readLedger, usesOwnLedger } from '../../store/ledger.js';
import { loopIdOf, slotNamed } from '../../views/names.js';
import type { TypedInput } from '../typed-input.js';

/** Validates a config, and lets its kind complete or refuse it. */
export async function admitConfig(
  home: Home,
  name: string,
  config: JsonObject,
  zone: string | undefined,
): Promise<void> {
  const hidden = ['url', 'command'].find((key) => String(config[key]).includes(HIDDEN));
  if (hidden)
    throw new UserError(
      (nameOf) => `${nameOf(`config.${hidden}`)} has ${HIDDEN} in place of a secret. Give the whole value.`,
    );
  try {
    await validateConfig(name, config, home.settings).admit?.(config, {
      home,
      zone,
      idOf: (what, named) =>
        what === 'loop' ? loopIdOf(home, named) : (slotNamed(new State(home).read(), named)?.id ?? named),
    });
  } catch (error) {
    if (!(error instanceof UserError || error instanceof Problem) || error instanceof Ambiguity) throw error;
    const blamed = error instanceof UserError ? error.field : error.key && `config.${error.key}`;
    const field = blamed || (kindOf({ kind: name }) ? 'config' : 'kind');
    throw new UserError((nameOf) => explain(error, nameOf), { field });
  }
}

/** The `ledger add` command to suggest for a date that is too far off for a watcher. */
function ledgerLine(entry: Entry, awaited: Instant, typedZone: string, home: Home): string {
  const kind = kindNamed(entry.kind);
  const { at, zone } = factsOf(entry).date ?? { at: awaited, zone: typedZone };
  const title = entry.title === kind.title(entry.config) && dateKeyOf(kind) ? entry.escalate : entry.title;
  const lead = `${calendarDaysBetween(awaited, at, zone)}d`;
  return commandFor(home, 'ledger', 'add', oneLine(title), '--due', localDay(at, zone).date, '--lead', lead);
}

/**
 * Refuses newly given options that contradict each other or the clock. `before` is the entry that they change,
 * whose own options stand as they are.
 */
export function requireSoundOptions(
  { entry, lateAt, startsAt, expiresAt }: Watcher,
  { now, zone, home }: TypedInput,
  before: Partial<Entry> = {},
): void {
  const newly = (key: keyof Entry) => entry[key] && entry[key] !== before[key];
  const [given, otherwise] = [newly('late_at'), newly('on_late')];
  if (isOngoing(entry) && entry.max_events && (newly('max_events') || newly('ongoing')))
    throw new UserError(
      (name) =>
        `${name('max_events')} cannot be used with ${name('ongoing')}, which has no limit. Keep one${before.id ? ', and unset the other' : ''}.`,
    );
  if (
    newly('expect_every') &&
    (expectationOf(entry, now, home.settings.timezone)?.dueAfter(now) ?? 0) >= expiresAt &&
    !hasEnded(entry)
  )
    throw new UserError(
      (name) =>
        `${name('expect_every')} is longer than the watcher lives, so it could never fire. Shorten it, or give a later ${name('expires')}.`,
    );
  if (newly('nag_to') && nagChannels(entry) && !entry.nag_every)
    throw new UserError(
      (name) => `${name('nag_to')} needs ${name('nag')}, to say how long the first person has.`,
    );
  if (otherwise && lateAt === undefined)
    throw new UserError(
      (name) => `${name('otherwise')} says what to do if it is late. Give ${name('by')} too.`,
    );
  if (!given || lateAt === undefined) return;
  if (lateAt <= now)
    throw new UserError(
      (name) => `${name('by')} is ${formatLocal(lateAt, zone)}, which is in the past. Give a later time.`,
    );
  if (lateAt < (startsAt ?? 0))
    throw new UserError(
      (name) =>
        `${name('by')} is before ${name('starts')}, so it could not be checked by then. Give a later time.`,
    );
}

/** The next action of a watcher that was given none. Throws if the watcher's title does not say it all. */
export function requireNextAction(asked: Pick<Entry, 'kind' | 'config'>): string {
  const next = defaultNextAction(asked);
  if (next) return next;
  throw new UserError(
    (name) =>
      `${name('escalate')} is missing. Say what to do when it happens, such as: ${name('escalate')} "Book the repair."`,
  );
}

/** Refuses a watcher that would expire before it could fire. */
export function requireTimeToFire(
  { entry, expiresAt, moment, startsAt, lateAt, holdsFor }: Watcher,
  { now, zone, home }: TypedInput,
): void {
  const expiry = `the expiry, ${formatLocal(expiresAt, zone)},`;
  if (expiresAt <= now)
    throw new UserError(`${expiry} is in the past. Give a later one.`, { field: 'expires' });
  const { phase } = lifeOf(entry);
  const held = phase.name === 'holding' ? phase.held : 0;
  if (holdsFor !== undefined && !hasFired(entry) && now + holdsFor - held >= expiresAt)
    throw new UserError(
      (name) =>
        `${expiry} comes before it could have held for ${formatDuration(holdsFor)}. Give a later ${name('expires')}.`,
      { field: 'for' },
    );
  for (const [what, awaited, field] of [
    ['the date that it waits for', moment, 'config.date'],
    ['its start', startsAt, 'starts'],
    ['the time that it is expected by', lateAt, 'by'],
  ] as const) {
    if (awaited === undefined || awaited < expiresAt) continue;
    if (awaited - now >= MAX_LIFE_DAYS * DAY)
      throw new UserError(
        `${what}, ${formatLocal(awaited, zone)}, is too far away. No watcher lives more than ${MAX_LIFE_DAYS} days. The ledger has no such cap: ${ledgerLine(entry, awaited, zone, home)}`,
        { field },
      );
    throw new UserError(
      (name) =>
        `${expiry} is not after ${what}, ${formatLocal(awaited, zone)}. Give a later ${name('expires')}.`,
    );
  }
}

/**
 * Refuses a link to a channel, loop or watcher that does not exist, or that would cancel the new watcher at
 * once. `alsoKnown` holds the ids that are being added in the same batch.
 */
export function requireLinks(
  registry: Registry,
  links: Partial<Entry>,
  alsoKnown: ReadonlySet<string> = new Set(),
): void {
  const { home } = registry;
  const { notify, unless, linked_loop: linked } = links;
  const channels = [...home.settings.channels.keys()];
  for (const channel of [...(notify ?? []), ...(nagChannels(links) ?? [])]) {
    if (!channels.includes(channel))
      throw new UserError(
        (name) =>
          `${name(notify?.includes(channel) ? 'notify' : 'nag_to')} ${quoted(channel)} is not a channel in config.toml. ${suggest(channel, channels)}`,
      );
  }
  const requireOpenLoop = (field: 'loop' | 'unless', id: string, what: string) => {
    const loop = readLedger(home).loops.find((each) => each.id === id);
    if (!loop)
      throw new UserError(
        (name) =>
          `${name(field)} ${quoted(id)} is not ${what}. See: watchers ${field === 'unless' ? 'list, and watchers ' : ''}ledger list`,
      );
    if (loop.status !== 'open')
      throw new UserError(
        (name) =>
          `${name(field)} ${quoted(id)} is ${loop.status}, so the watcher would be cancelled at once. Reopen the loop first.`,
      );
  };
  if (linked && usesOwnLedger(home)) requireOpenLoop('loop', linked, 'a loop in the ledger');
  if (!unless) return;
  const unlessTarget = registry.find(unless)?.entry;
  if (unless === links.id)
    throw new UserError((name) => `${name('unless')} ${quoted(unless)} is the watcher itself. Name another.`);
  if (unlessTarget && hasFired(unlessTarget))
    throw new UserError(
      (name) =>
        `${name('unless')} ${quoted(unless)} has fired already, so the watcher would be cancelled at once.`,
    );
  if (!unlessTarget && !alsoKnown.has(unless)) requireOpenLoop('unless', unless, 'a watcher or a loop');
}

/** Whether the title was generated from the config or a timer's length, and so would be wrong for another config. */
export function hasGeneratedTitle(entry: StoredEntry, { settings }: Home): boolean {
  const { kind, config, title } = entry;
  if (refusalOf(() => validateConfig(kind, config, settings))) return false;
  return title === defaultTitle(kindNamed(kind), entry) || isTimerTitle(title);
}
