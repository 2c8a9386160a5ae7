import { parseDuration } from '../../core/duration.js';
import { DamagedState, UserError, withField } from '../../core/errors.js';
import { unusedId } from '../../core/ids.js';
import { LOOP_STATUSES, type Loop } from '../../core/loop.js';
import { suggest } from '../../core/nearest.js';
import { asItStands } from '../../core/occurrences.js';
import type { LoopReport } from '../../core/reports.js';
import type { LoopChanges, NewLoop } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { parseTime, stamp, timeIfValid } from '../../core/time.js';
import { withoutUndefined } from '../../core/values.js';
import { localDay } from '../../core/zone.js';
import { cancelSuperseded } from '../../engine/lifecycle/supersede.js';
import type { State } from '../../engine/registry/state.js';
import type { Transaction } from '../../engine/registry/transaction.js';
import { requireValidConfig } from '../../home/home.js';
import { isWithinReach } from '../../home/project.js';
import { unacknowledged } from '../../views/events.js';
import { occurrenceOf, reportsOn, zoneOfLoop } from '../../views/loops.js';
import { requireLoop } from '../../views/names.js';
import { defineAction, titlesOf, type Commit } from '../action.js';
import { clearEvents } from '../events/clear.js';
import { TypedInput } from '../typed-input.js';
import { requireLinks } from '../watchers/admission.js';
import { completeOccurrence, datesFrom } from './schedule.js';

function fieldsOf(
  state: State,
  { title, owner, status, note, notify, urgent, nag }: LoopChanges,
): Partial<Loop> {
  requireValidConfig(state.home);
  if (notify?.length) requireLinks(state.read(), { notify });
  if (nag !== undefined && nag !== 'none') withField('nag', () => parseDuration(nag));
  for (const [field, text] of Object.entries({ note, title }))
    if (text?.trim() === '') throw new UserError(`The ${field} is empty. Give it some text.`, { field });
  if (status !== undefined && !LOOP_STATUSES.includes(status))
    throw new UserError(
      (name) => `${name('status')} ${quoted(status)} is not known. ${suggest(status, LOOP_STATUSES)}`,
    );
  return {
    ...withoutUndefined({ title, owner, status }),
    ...(notify && { notify: notify.length > 0 ? notify : undefined }),
    ...(urgent !== undefined && { urgent: urgent || undefined }),
    ...(nag !== undefined && { nag_every: nag === 'none' ? undefined : nag }),
  };
}

/** Prepares a new loop. `more` has the fields that only watchers itself sets. */
export async function newLoop(
  state: State,
  changes: NewLoop & { title: string },
  more: Partial<Loop> = {},
): Promise<Commit<LoopReport>> {
  const { home } = state;
  const fields = fieldsOf(state, { ...changes, status: undefined });
  const setDates = await datesFrom(changes, new TypedInput(home, changes.timezone));
  return ({ loops, now }) => {
    const loop: Loop = {
      id: unusedId('l', (id) => loops.some((each) => each.id === id)),
      title: changes.title,
      status: 'open',
      owner: null,
      due: null,
      created_at: stamp(now),
      notes: [],
      project: home.project,
      ...fields,
      ...more,
    };
    setDates(loop);
    loops.push(loop);
    const overdue = (timeIfValid(loop.due) ?? Infinity) <= now;
    return { ...withoutUndefined(loop), ...occurrenceOf(loop, home), overdue, watched: false, watchers: [] };
  };
}

export const addLoop = defineAction<NewLoop & { title: string }, LoopReport>({
  prepare: (state, changes) => newLoop(state, changes),
  words: (loop) => `Opened the loop ${titlesOf([loop])}`,
});

/** Acknowledges the notices of the dates that are over. One that nobody has been sent is left for the outbox to drop. */
function clearNotices(transaction: Transaction, { id, status, due }: Loop): void {
  const { home, summary } = transaction;
  const isUnsent = (event: string) => summary.openEvents.get(event)?.progress.every(({ taken }) => !taken);
  const events = unacknowledged({ ...home, project: undefined }, summary)
    .filter(
      ({ loop }) => loop?.id === id && (status !== 'open' || Date.parse(loop.due) < (timeIfValid(due) ?? 0)),
    )
    .flatMap((event) => (isUnsent(event.id) ? [] : event.id));
  clearEvents(transaction, events);
}

/** Completes the date of a repeating loop that `occurrence` names. Gives that date, or null if it was completed before. */
function completeDate(
  loop: Loop,
  { occurrence, needsOccurrence }: LoopUpdate,
  { home, now }: Transaction,
): string | null {
  const open = occurrenceOf(loop, home).occurrence;
  if (occurrence === undefined && loop.reminder)
    throw new UserError(
      (name) =>
        `It only reminds, so a date is over once its message has gone. To skip the next date, give ${name('occurrence')} ${open}. To end it, give ${name('status')} cancelled.`,
    );
  if (occurrence === undefined && needsOccurrence)
    throw new UserError(
      (name) => `It repeats, so say which date is completed. Give ${name('occurrence')} ${open}.`,
    );
  const zone = zoneOfLoop(loop, home);
  const at =
    occurrence === undefined ? undefined : withField('occurrence', () => parseTime(occurrence, { zone }));
  return completeOccurrence(loop, at === undefined ? undefined : localDay(at, zone).date, zone, now) ?? null;
}

/** With `needsOccurrence`, completing a repeating loop must name the date, so that a retry cannot complete the next one. */
type LoopUpdate = LoopChanges & { name: string; needsOccurrence?: boolean };

export interface UpdatedLoop extends LoopReport {
  cancelled: string[];
  completed?: string | null;
}

/** Prepares a change to a loop. Closing a loop cancels its watchers. */
export async function changedLoop(state: State, update: LoopUpdate): Promise<Commit<UpdatedLoop>> {
  const { home } = state;
  const fields = fieldsOf(state, update);
  const setDates = await datesFrom(update, new TypedInput(home, update.timezone));
  const { note, due, lead, repeat, occurrence, status } = update;
  if (occurrence !== undefined && status !== 'completed')
    throw new UserError((name) => `${name('occurrence')} goes with ${name('status')} completed.`);
  if (Object.keys(fields).length === 0 && (note ?? due ?? lead ?? repeat) === undefined)
    throw new UserError(
      (name) =>
        `Nothing to change. Give ${['status', 'note', 'due', 'owner'].map((field) => name(field)).join(', ')} or ${name('title')}.`,
    );
  try {
    state.read();
  } catch (error) {
    throw error instanceof DamagedState ? new UserError(`The loop was not changed. ${error.message}`) : error;
  }
  return (transaction) => {
    const { loops, registry, now } = transaction;
    const loop = requireLoop(loops, update.name, home);
    if (loop.repeat_every && loop.status === 'open' && (due ?? lead ?? repeat ?? status) !== undefined)
      Object.assign(loop, asItStands(loop, home.settings.timezone, now));
    setDates(loop);
    const comesAgain = status === 'completed' && loop.status === 'open' && loop.repeat_every && loop.due;
    const completed = comesAgain ? completeDate(loop, update, transaction) : undefined;
    // A date that was completed already means a retry, which must not add its note a second time.
    if (completed !== null) {
      Object.assign(loop, fields, comesAgain && { status: loop.status });
      if (note !== undefined) loop.notes.push({ at: stamp(now), text: note });
    }
    const closes = status !== undefined && status !== 'open';
    const cancelled = closes ? cancelSuperseded(registry, new Map(loops.map((each) => [each.id, each]))) : [];
    const [report] = reportsOn(registry, [loop]) as [LoopReport];
    if (closes) clearNotices(transaction, report);
    return {
      ...report,
      cancelled: cancelled.filter(({ entry }) => isWithinReach(entry, home)).map((slot) => slot.id),
      ...(completed !== undefined && { completed }),
    };
  };
}

export const updateLoop = defineAction<LoopUpdate, UpdatedLoop>({
  prepare: changedLoop,
  words: (loop) =>
    `${loop.completed || loop.status === 'completed' ? 'Completed' : loop.status === 'open' ? 'Changed' : 'Ended'} ${titlesOf([loop])}`,
  isUndoable: ({ status }) => status === 'completed' || status === 'cancelled',
});
