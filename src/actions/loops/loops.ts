import { DamagedState, UserError, withField } from '../../core/errors.js';
import { unusedId } from '../../core/ids.js';
import { LOOP_STATUSES, type Loop } from '../../core/loop.js';
import { suggest } from '../../core/nearest.js';
import { asItStands } from '../../core/occurrences.js';
import type { LoopReport } from '../../core/reports.js';
import type { LoopChanges, NewLoop } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { parseTime, stamp, timeIfValid } from '../../core/time.js';
import { groupBy, withoutUndefined } from '../../core/values.js';
import { publicEntry, textOr, type Entry } from '../../core/watcher.js';
import { localDay } from '../../core/zone.js';
import { releaseEnded } from '../../engine/checking/release.js';
import { cancelSuperseded } from '../../engine/lifecycle/supersede.js';
import { State } from '../../engine/registry/state.js';
import { requireValidConfig, type Home } from '../../home/home.js';
import { changeLedger, readLedger } from '../../store/ledger.js';
import { isInProject, isWithinReach } from '../../home/project.js';
import { unacknowledged } from '../../views/unacknowledged.js';
import { loopNamed, unknownLoop } from '../../views/names.js';
import { TypedInput } from '../typed-input.js';
import { completeOccurrence, datesFrom } from './schedule.js';
import fs from 'node:fs';

function requireLoop(loops: readonly Loop[], id: string, home: Home): Loop {
  const loop = loopNamed(loops, id, home);
  if (!loop) throw unknownLoop(id);
  return loop;
}

function reportsOn(home: Home, loops: readonly Loop[]): LoopReport[] {
  const registry = new State(home).read();
  const linked = groupBy(
    registry.slots.filter(({ entry }) => isWithinReach(entry, home)),
    ({ entry }) => textOr(entry.linked_loop, ''),
  );
  return loops.map((stored) => {
    const loop = asItStands(stored, home.settings.timezone, registry.now);
    const slots = linked.get(loop.id) ?? [];
    return {
      ...loop,
      ...occurrenceOf(loop, home),
      owner: loop.owner ?? null,
      due: loop.due ?? null,
      overdue: loop.status === 'open' && (timeIfValid(loop.due) ?? Infinity) <= registry.now,
      watched: slots.some(({ watcher }) => watcher && watcher.expiresAt > registry.now),
      watchers: slots.map(({ entry }) => publicEntry(entry) as Entry),
    };
  });
}

/** Lists the loops, overdue loops first and then by due date. */
export function listLoops(home: Home, { all = false } = {}): LoopReport[] {
  const loops = readLedger(home).loops.filter(
    (loop) =>
      isInProject(loop, home) &&
      (all || asItStands(loop, home.settings.timezone, home.world.now()).status === 'open'),
  );
  const rank = ({ due }: Loop) => timeIfValid(due) ?? Number.MAX_SAFE_INTEGER;
  return reportsOn(home, loops).sort(
    (a, b) => Number(b.status === 'open') - Number(a.status === 'open') || rank(a) - rank(b),
  );
}

export function showLoop(home: Home, id: string): LoopReport {
  return reportsOn(home, [requireLoop(readLedger(home).loops, id, home)])[0] as LoopReport;
}

function fieldsOf(home: Home, { title, owner, status, note }: LoopChanges): Partial<Loop> {
  requireValidConfig(home);
  for (const [field, text] of Object.entries({ note, title }))
    if (text?.trim() === '') throw new UserError(`The ${field} is empty. Give it some text.`, { field });
  if (status !== undefined && !LOOP_STATUSES.includes(status))
    throw new UserError(
      (name) => `${name('status')} ${quoted(status)} is not known. ${suggest(status, LOOP_STATUSES)}`,
    );
  return withoutUndefined({ title, owner, status });
}

const zoneOf = (loop: Loop, { settings }: Home) => loop.due_zone ?? settings.timezone;

function occurrenceOf(loop: Loop, home: Home): Pick<LoopReport, 'occurrence'> {
  return loop.repeat_every && loop.due
    ? { occurrence: localDay(parseTime(loop.due), zoneOf(loop, home)).date }
    : {};
}

export async function addLoop(
  home: Home,
  title: string,
  changes: NewLoop = {},
  more: Partial<Loop> = {},
): Promise<LoopReport> {
  const fields = fieldsOf(home, { owner: changes.owner, title });
  const setDates = await datesFrom(changes, new TypedInput(home, changes.timezone));
  // If the ledger has gone missing, this empty change sets its last good copy aside before the new ledger
  // replaces the copy.
  if (!fs.existsSync(home.files.ledger) && fs.existsSync(home.files.lastGoodLedger))
    await new State(home).change(() => {});
  const loop = await changeLedger(home, ({ loops }) => {
    const id = unusedId('l', (candidate) => loops.some((each) => each.id === candidate));
    const added: Loop = {
      id,
      title,
      status: 'open',
      owner: null,
      due: null,
      created_at: stamp(home.world.now()),
      notes: [],
      project: home.project,
      ...fields,
      ...more,
    };
    setDates(added);
    loops.push(added);
    return added;
  });
  return {
    ...withoutUndefined(loop),
    ...occurrenceOf(loop, home),
    overdue: (timeIfValid(loop.due) ?? Infinity) <= home.world.now(),
    watched: false,
    watchers: [],
  };
}

/** Acknowledges the notices of the dates that are over. One that nobody has been sent is left for the outbox to drop. */
async function clearNotices({ home, journal }: State, { id, status, due }: Loop): Promise<void> {
  journal.catchUp();
  const isUnsent = (event: string) =>
    journal.summary.openEvents.get(event)?.progress.every(({ taken }) => !taken);
  const events = unacknowledged({ ...home, project: undefined }, journal.summary)
    .filter(
      ({ loop }) => loop?.id === id && (status !== 'open' || Date.parse(loop.due) < (timeIfValid(due) ?? 0)),
    )
    .flatMap((event) => (isUnsent(event.id) ? [] : event.id));
  if (events.length > 0) await journal.write(() => [{ type: 'ack', events }]);
}

/**
 * Changes a loop. Closing a loop cancels its watchers. If this process is killed in between, the next sweep
 * cancels them before any check.
 */
export async function updateLoop(
  home: Home,
  id: string,
  changes: LoopChanges,
  { needsOccurrence = false } = {},
): Promise<LoopReport & { cancelled: string[]; completed?: string | null }> {
  const fields = fieldsOf(home, changes);
  const input = new TypedInput(home, changes.timezone);
  const setDates = await datesFrom(changes, input);
  const { note, due, lead, repeat, occurrence } = changes;
  if (occurrence !== undefined && changes.status !== 'completed')
    throw new UserError((name) => `${name('occurrence')} goes with ${name('status')} completed.`);
  if (Object.keys(fields).length === 0 && (note ?? due ?? lead ?? repeat) === undefined)
    throw new UserError(
      (name) =>
        `Nothing to change. Give ${['status', 'note', 'due', 'owner'].map((field) => name(field)).join(', ')} or ${name('title')}.`,
    );
  const state = new State(home);
  try {
    state.read();
  } catch (error) {
    throw error instanceof DamagedState ? new UserError(`The loop was not changed. ${error.message}`) : error;
  }
  let completed: string | null | undefined;
  const found = await changeLedger(home, ({ loops }) => {
    const loop = requireLoop(loops, id, home);
    if (loop.repeat_every && (due ?? lead ?? repeat ?? changes.status) !== undefined)
      Object.assign(loop, asItStands(loop, home.settings.timezone, input.now));
    setDates(loop);
    const comesAgain =
      changes.status === 'completed' && loop.status === 'open' && loop.repeat_every && loop.due;
    if (comesAgain) {
      if (loop.reminder && occurrence === undefined)
        throw new UserError(
          (name) =>
            `It only reminds, so a date is over once its message has gone. To skip the next date, give ${name('occurrence')} ${occurrenceOf(loop, home).occurrence}. To end it, give ${name('status')} cancelled.`,
        );
      if (needsOccurrence && occurrence === undefined)
        throw new UserError(
          (name) =>
            `It repeats, so say which date is completed. Give ${name('occurrence')} ${occurrenceOf(loop, home).occurrence}.`,
        );
      const zone = zoneOf(loop, home);
      const day =
        occurrence === undefined
          ? undefined
          : localDay(
              withField('occurrence', () => parseTime(occurrence, { zone })),
              zone,
            ).date;
      completed = completeOccurrence(loop, day, zone, input.now) ?? null;
      // The date was completed already, so this is a retry, which must not add its note a second time.
      if (completed === null) return loop.id;
    }
    Object.assign(loop, fields, comesAgain && { status: 'open' });
    if (note !== undefined) loop.notes.push({ at: stamp(input.now), text: note });
    return loop.id;
  });
  const cancelled =
    changes.status === undefined || changes.status === 'open'
      ? []
      : await state.change((registry) => cancelSuperseded(registry));
  await releaseEnded(home, cancelled);
  const loop = showLoop(home, found);
  if (changes.status !== undefined && changes.status !== 'open') await clearNotices(state, loop);
  return {
    ...loop,
    cancelled: cancelled.filter(({ entry }) => isWithinReach(entry, home)).map((slot) => slot.id),
    ...(completed !== undefined && { completed }),
  };
}
