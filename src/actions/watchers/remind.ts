import { DAY } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import type { Loop } from '../../core/loop.js';
import { nextDates, repeatInWords } from '../../core/occurrences.js';
import { quietUntil } from '../../core/quiet-hours.js';
import { isRepeat, parseTypedRepeat } from '../../core/repeat/grammar.js';
import type { Reminded } from '../../core/reports.js';
import type { NewWatcher, ReminderOptions } from '../../core/requests.js';
import { oneLine, quoted } from '../../core/text.js';
import { parseTime, stamp, type Instant } from '../../core/time.js';
import { parseTimeToTell } from '../../core/typed-time.js';
import { withoutUndefined } from '../../core/values.js';
import { atMinuteOfDay, formatLocal, minuteOfDay, zoneName } from '../../core/zone.js';
import { channelsOf, watcherAddressees } from '../../engine/outbox/routes.js';
import type { State } from '../../engine/registry/state.js';
import { requireLoop } from '../../views/names.js';
import { pendingReminders } from '../../views/reminders.js';
import { defineAction, titlesOf, type Commit } from '../action.js';
import { newLoop } from '../loops/loops.js';
import { setRepeat } from '../loops/schedule.js';
import { TypedInput } from '../typed-input.js';
import { addition } from './add.js';
import { cancellation } from './cancel.js';
import { revision } from './edit.js';
import { warningsFor } from './warnings.js';

const LONGEST_TEXT = 500;

/** The message that asked for a reminder. */
export interface AskedBy {
  name: string;
  /** When the message was written. "In 10 minutes" counts from then, and not from when the message is read. */
  at: Instant;
}

/** The request for a watcher that only reminds. */
export function reminderRequest(text: string, at: Instant): NewWatcher {
  return { kind: 'date_reached', config: { date: stamp(at) }, title: text, escalate: text };
}

export interface Reminding extends ReminderOptions {
  when: string;
  text: string;
  origin?: AskedBy;
  /** The id of a reminder that this one takes the place of. */
  replaces?: string;
}

/** Reads a reminder's time or repeat, as the dates of a loop. */
export async function datesOfReminder(when: string, input: TypedInput): Promise<Loop> {
  const aboutWhen = (error: unknown) =>
    error instanceof UserError ? new UserError(error.wordedWith, { field: 'when' }) : error;
  const dates: Loop = { id: '', title: '', status: 'open', notes: [], reminder: true };
  try {
    if (isRepeat(when)) dates.repeat_from = setRepeat(dates, parseTypedRepeat(when), input, false);
    else dates.due = stamp(await parseTimeToTell(when, input));
  } catch (error) {
    throw aboutWhen(error);
  }
  const at = parseTime(String(dates.due));
  if (at <= input.now)
    throw aboutWhen(
      new UserError(
        `${quoted(when.trim())} is ${formatLocal(at, input.zone)}, which is in the past. Give a later time.`,
      ),
    );
  return dates;
}

async function newReminder(
  state: State,
  { when, text: typed, origin, replaces: _old, ...options }: Reminding,
): Promise<Commit<Reminded>> {
  const { home } = state;
  const text = oneLine(typed);
  if (text === '' || text.length > LONGEST_TEXT)
    throw new UserError(`Say what to remind you of, in at most ${LONGEST_TEXT} characters.`, {
      field: 'text',
    });
  const now = home.world.now();
  const asked = { ...home, world: { ...home.world, now: () => Math.min(now, origin?.at ?? now) } };
  const input = new TypedInput(asked, options.timezone);
  const marks = origin && { from_phone: origin.name };
  const dates = { ...(await datesOfReminder(when, input)), title: text };
  const at = parseTime(String(dates.due));
  const made = {
    text,
    at: stamp(at),
    repeat: dates.repeat_every ?? null,
    next: nextDates(dates, input.zone).map(stamp),
  };
  if (!dates.repeat_every && at - now < (MAX_LIFE_DAYS - 1) * DAY) {
    const watcher = { ...reminderRequest(text, at), ...withoutUndefined(options), check: false };
    const addWatcher = await addition(state, { watcher, marks });
    return (transaction, afterwards) => {
      const { entry, warnings } = addWatcher(transaction, afterwards);
      return { id: entry.id, ...made, warnings };
    };
  }
  const { id: _id, ...more } = {
    due_zone: zoneName(input.zone),
    dated_at: stamp(input.now),
    ...dates,
    ...marks,
  };
  const open = await newLoop(state, { title: text, ...options }, more);
  const isQuiet = (channel: string) => {
    const hours = home.settings.channels.get(channel)?.quiet_hours;
    return hours && made.next.some((date) => quietUntil(hours, Date.parse(date), home.settings.timezone));
  };
  const held = options.urgent
    ? undefined
    : channelsOf({ to: watcherAddressees(options, home.settings) }, home.settings).find(isQuiet);
  const warnings = [
    ...warningsFor(home, []),
    ...(held
      ? [
          `The quiet hours of ${held} hold some of its dates until morning. To get them on time, make it urgent.`,
        ]
      : []),
  ];
  return (transaction, afterwards) => ({ id: open(transaction, afterwards).id, ...made, warnings });
}

/** Makes a reminder: a `date_reached` watcher, or a loop if it repeats or lies past a watcher's cap. */
export const remind = defineAction<Reminding, Reminded>({
  async prepare(state, input) {
    const make = await newReminder(state, input);
    const end = input.replaces && (await cancellation(state, [input.replaces]));
    return (transaction, afterwards) => {
      if (end) end(transaction, afterwards);
      return make(transaction, afterwards);
    };
  },
  words: ({ text }) => `Set the reminder ${titlesOf([{ title: text }])}`,
  isUndoable: () => true,
});

/** Moves a reminder's next date. The later dates of one that repeats stay as they are. */
export async function movedReminder(state: State, id: string, at: Instant): Promise<Commit<Reminded>> {
  const { home } = state;
  const moved = { id, at: stamp(at), warnings: [] };
  if (state.read().find(id)) {
    const change = await revision(state, {
      name: id,
      changes: { config: { date: stamp(at) }, check: false },
    });
    return (transaction) => ({
      ...moved,
      text: change(transaction).entry.title,
      repeat: null,
      next: [stamp(at)],
    });
  }
  return ({ loops, now }) => {
    const loop = requireLoop(loops, id, home);
    Object.assign(loop, {
      repeat_from: loop.repeat_every && (loop.repeat_from ?? loop.due),
      due: stamp(at),
      dated_at: stamp(now),
    });
    const next = nextDates(loop, home.settings.timezone).map(stamp);
    return { ...moved, text: loop.title, repeat: repeatInWords(loop) ?? null, next };
  };
}

export const move = defineAction<{ id: string; when: string }, Reminded>({
  async prepare(state, { id, when }) {
    const input = new TypedInput(state.home, undefined);
    const { now, zone } = input;
    const former = pendingReminders(state.home, state.read()).find((each) => each.id === id)?.at ?? now;
    // What is not typed, the day or the time of day, stays as it was.
    const isClock = /^(at )?(\d\d?(:\d\d)? ?[ap]m|\d\d?:\d\d|noon)$/i.test(when.trim());
    const [start, end] = [await input.time('when', when), await input.time('when', when, { endOfDay: true })];
    const at = isClock
      ? atMinuteOfDay(former, minuteOfDay(start, zone), zone)
      : start === end
        ? start
        : atMinuteOfDay(end, minuteOfDay(former, zone), zone);
    if (at <= now)
      throw new UserError(
        `${quoted(when.trim())} is ${formatLocal(at, zone)}, which is in the past. Give a later time.`,
      );
    return movedReminder(state, id, at);
  },
  words: ({ text }) => `Moved the reminder ${titlesOf([{ title: text }])}`,
  isUndoable: () => true,
});
