import { DAY } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { asItStands } from '../../core/occurrences.js';
import { parseReminderTime } from '../../core/reminder-time.js';
import type { Reminded } from '../../core/reports.js';
import type { NewWatcher, ReminderOptions } from '../../core/requests.js';
import { oneLine } from '../../core/text.js';
import { stamp, type Instant } from '../../core/time.js';
import { withoutUndefined } from '../../core/values.js';
import { zoneName } from '../../core/zone.js';
import { defineAction, titlesOf } from '../action.js';
import { newLoop } from '../loops/loops.js';
import { TypedInput } from '../typed-input.js';
import { addition } from './add.js';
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

/** Makes a reminder: a `date_reached` watcher, or a loop if it repeats or lies past a watcher's cap. */
export const remind = defineAction<
  ReminderOptions & { when: string; text: string; origin?: AskedBy },
  Reminded
>({
  async prepare(state, { when, text: typed, origin, ...options }) {
    const { home } = state;
    const text = oneLine(typed);
    if (text === '' || text.length > LONGEST_TEXT)
      throw new UserError(`Say what to remind you of, in at most ${LONGEST_TEXT} characters.`, {
        field: 'text',
      });
    const { now, zone } = new TypedInput(home, options.timezone);
    const askedAt = Math.min(now, origin?.at ?? now);
    const { at, repeat } = await parseReminderTime(when, { now: askedAt, zone }).catch((error: unknown) => {
      throw error instanceof UserError ? new UserError(error.wordedWith, { field: 'when' }) : error;
    });
    const marks = origin && { from_phone: origin.name };
    if (repeat === undefined && at - now < (MAX_LIFE_DAYS - 1) * DAY) {
      const watcher = { ...reminderRequest(text, at), ...withoutUndefined(options), check: false };
      const addWatcher = await addition(state, { watcher, marks });
      return (transaction, afterwards) => {
        const { entry, warnings } = addWatcher(transaction, afterwards);
        return { id: entry.id, text, at: stamp(at), repeat: null, warnings };
      };
    }
    const unfit = (['nag', 'urgent', 'notify'] as const).find((key) => options[key]);
    if (unfit)
      throw new UserError(
        (name) =>
          `${name(unfit)} does not go with a reminder that repeats or is over a year away. Leave it out.`,
      );
    // A first date that has passed today still fixes the day and the time of the later ones.
    const first = {
      id: '',
      title: text,
      status: 'open' as const,
      notes: [],
      reminder: true,
      due: stamp(at),
      repeat_every: repeat,
    };
    const due = String(asItStands(first, zone, askedAt).due);
    const open = await newLoop(
      home,
      { title: text, due, repeat, timezone: options.timezone },
      { reminder: true, due_zone: zoneName(zone), ...marks },
    );
    const warnings = warningsFor(home, []);
    return (transaction, afterwards) => ({
      id: open(transaction, afterwards).id,
      text,
      at: due,
      repeat: repeat ?? null,
      warnings,
    });
  },
  words: ({ text }) => `Set the reminder ${titlesOf([{ title: text }])}`,
  isUndoable: () => true,
});
