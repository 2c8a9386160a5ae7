import { DAY, formatDuration, formatRelative, tryDuration } from '../../core/duration.js';
import { Ambiguity, explain, Problem, UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { suggest } from '../../core/nearest.js';
import { hasEnded, hasFired, lifeOf } from '../../core/phase.js';
import type { CheckReport } from '../../core/reports.js';
import { cadenceOf } from '../../core/schedule.js';
import { HIDDEN } from '../../core/secrets/inline.js';
import { oneLine, quoted } from '../../core/text.js';
import { stamp, type Instant } from '../../core/time.js';
import type { JsonObject } from '../../core/values.js';
import { expectedEvery, isOngoing, mostEvents, type Entry, type Watcher } from '../../core/watcher.js';
import { calendarDaysBetween, formatLocal, localDay } from '../../core/zone.js';
import { noteMemory, noteNearMiss, noteProblem, noteWhatWasRead } from '../../engine/checking/notes.js';
import { runChecks } from '../../engine/checking/run-checks.js';
import { clearProblem } from '../../engine/lifecycle/last-known.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step } from '../../engine/lifecycle/step.js';
import { ensureState } from '../../engine/registry/entry.js';
import type { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { kindNamed, validateConfig } from '../../engine/registry/validate.js';
import { commandFor, type Home } from '../../home/home.js';
import { defaultNextAction } from '../../kinds/defaults.js';
import { kindOf } from '../../kinds/table.js';
import { readLedger, usesOwnLedger } from '../../store/ledger.js';
import { isLiveRunning } from '../../store/live-note.js';
import { checkReport } from '../../views/check.js';
import { loopIdOf, slotNamed } from '../../views/names.js';
import { shellOnlyVariables } from '../../views/shell-only.js';
import { noChannelWarning, sweepsStopped } from '../../views/status.js';
import type { TypedInput } from '../typed-input.js';
import { fieldAtFault, refuseLikelyMistake } from './likely-mistake.js';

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
  const { at, zone } = kind.date?.(entry.config) ?? { at: awaited, zone: typedZone };
  const title = entry.title === kind.title(entry.config) && kind.moment ? entry.escalate : entry.title;
  const lead = `${calendarDaysBetween(awaited, at, zone)}d`;
  return commandFor(home, 'ledger', 'add', oneLine(title), '--due', localDay(at, zone).date, '--lead', lead);
}

/**
 * Refuses newly given options that contradict each other or the clock. `before` is the entry that they change,
 * whose own options stand as they are.
 */
export function requireSoundOptions(
  { entry, lateAt, startsAt, expiresAt }: Watcher,
  { now, zone }: TypedInput,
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
    now + (tryDuration(expectedEvery(entry) ?? '') ?? 0) >= expiresAt &&
    !hasEnded(entry)
  )
    throw new UserError(
      (name) =>
        `${name('expect_every')} is longer than the watcher lives, so it could never fire. Shorten it, or give a later ${name('expires')}.`,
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
  for (const channel of notify ?? []) {
    if (!channels.includes(channel))
      throw new UserError(
        (name) =>
          `${name('notify')} ${quoted(channel)} is not a channel in config.toml. ${suggest(channel, channels)}`,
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

/**
 * Checks new watchers once, without firing. A yes is not remembered, so that the next sweep finds it again.
 * `blame` adds to the refusal of a hopeless watcher which of several it is. With `wary`, a look that suggests a
 * mistake is refused too.
 */
export async function takeFirstLooks(
  registry: Registry,
  watchers: readonly Watcher[],
  {
    check = true,
    arming = true,
    wary = false,
    blame = (_watcher: Watcher, error: UserError): unknown => error,
  },
): Promise<Map<Watcher, CheckReport>> {
  const wanted = watchers.filter(({ entry }) => check || kindNamed(entry.kind).needsBaseline);
  const reports = new Map<Watcher, CheckReport>();
  for (const each of await runChecks(registry, wanted, { arming })) {
    const { watcher, result } = each;
    if (result instanceof Problem) {
      // A failure here is shown in the user's terminal, and does not count towards a notice.
      if (check) noteProblem(watcher, result, 0);
      if (result.isHopeless)
        throw blame(watcher, new UserError(explain(result), { field: fieldAtFault(watcher, result) }));
    } else {
      clearProblem(watcher.entry);
      if (!result.yes) {
        // Maybes and one-time reports are left for the first sweep to find again.
        const isNews = Boolean(result.reportOnce?.length) || Boolean(result.maybes?.length);
        if (!isNews) noteMemory(ensureState(watcher.entry), result, registry.now, registry.home);
        noteNearMiss(watcher.entry, result, registry.home);
        if (check) watcher.entry.last_checked_at = stamp(registry.now);
      }
      noteWhatWasRead(watcher, result, registry.now, registry.home);
      const subject = subjectOf({ entry: watcher.entry, watcher }, registry.home.settings);
      Object.assign(watcher.entry, step(subject, { type: 'first look', answer: result }, registry.now).entry);
    }
    if (!check) continue;
    const report = checkReport(each, registry.home);
    if (wary) refuseLikelyMistake(each, report);
    reports.set(watcher, report);
  }
  return reports;
}

/** Warns if a date watcher seems meant to repeat. A date comes once, whatever the cadence and `max_events` are. */
export function cannotRepeat(watchers: readonly Watcher[]): string[] {
  const meantToRepeat = watchers.some(
    (watcher) => watcher.moment !== undefined && (mostEvents(watcher.entry) > 1 || cadenceOf(watcher) >= DAY),
  );
  return meantToRepeat
    ? [
        'A date fires once, and does not repeat. For one that comes again: watchers ledger add TITLE --due DATE --repeat monthly',
      ]
    : [];
}

/** Warns if a watcher's `unless` target expires first, since an expired target cannot cancel the watcher. */
export function outlivesItsUnless({ entry, moment, lateAt }: Watcher, registry: Registry): string[] {
  const target = registry.find(entry.unless ?? '')?.watcher;
  if (!target || target.expiresAt >= (moment ?? lateAt ?? 0)) return [];
  const { id } = target.entry;
  return [
    `${id}, which its unless names, expires first, and then cannot cancel it. To prevent that: watchers renew ${id}`,
  ];
}

/** Warns of anything that would prevent or delay a new watcher's message. */
export function warningsFor(home: Home, watchers: readonly Watcher[]): string[] {
  const { every } = home.settings.sweep;
  const tooOften = watchers.some((watcher) => cadenceOf(watcher) < every);
  const tooShort = watchers.find(({ expiresAt, moment = home.world.now() }) => expiresAt - moment < every);
  return [
    sweepsStopped(home),
    noChannelWarning(home),
    ...shellOnlyVariables(
      home,
      watchers.map(({ entry }) => entry.kind),
    ).map(({ name, fix }) => `${name} is set in your shell, but scheduled sweeps will not have it. ${fix}`),
    ...cannotRepeat(watchers),
    tooOften &&
      !isLiveRunning(home) &&
      `Sweeps run every ${formatDuration(every)}, so it is checked no more often than that. For a quicker answer: watchers wait ID`,
    tooShort &&
      !isLiveRunning(home) &&
      `It expires ${formatRelative(tooShort.expiresAt, home.world.now())}, which may be before a sweep can see it fire.`,
  ].filter((warning) => typeof warning === 'string');
}
