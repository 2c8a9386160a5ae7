import { perform } from '../../actions/perform.js';
import { TypedInput } from '../../actions/typed-input.js';
import { refusalsFrom } from '../../actions/watchers/refusals.js';
import { datesOfReminder } from '../../actions/watchers/remind.js';
import { MINUTE } from '../../core/duration.js';
import { oneLine } from '../../core/text.js';
import { formatClock, formatShort } from '../../core/zone.js';
import { pendingReminders } from '../../views/reminders.js';
import { typedIn } from '../forms/inputs.js';
import { handleForm, type Filled } from '../forms/refusal.js';
import { REMINDER_INPUTS, ReminderLine } from '../forms/reminder.js';
import { toSayBack } from '../forms/said-back.js';
import type { FormHandler, Page } from '../page.js';
import { Heading } from '../parts/layout.js';
import { dayText } from '../parts/values.js';
import { todayWith } from './today.js';

export function reminderPage(filled: Filled): Page {
  const body = (
    <>
      <Heading
        title="Add a reminder"
        under="One message at that time, or one each time if it repeats. A bare day means 09:00."
      />
      <ReminderLine filled={filled} from="add" />
    </>
  );
  return { title: 'Add a reminder', section: 'add', body };
}

/** "In two hours" is a little later each time that it is sent. */
const SAME_TIME = 10 * MINUTE;

export const addReminder: FormHandler = (home, form) => {
  const asked = { when: typedIn(form, 'when').trim(), text: typedIn(form, 'text') };
  const readDates = () => datesOfReminder(asked.when, new TypedInput(home, undefined));
  const show = (filled: Filled) =>
    form.has('from') ? reminderPage(filled) : todayWith(home, new URLSearchParams(), filled);
  return handleForm(form, {
    inputs: REMINDER_INPUTS,
    again: show,
    otherFaults: () => refusalsFrom(readDates),
    async act() {
      const dates = await readDates();
      const isSet = pendingReminders(home).some(
        (each) =>
          each.title === oneLine(asked.text) &&
          Math.abs(each.at - Date.parse(dates.due ?? '')) < SAME_TIME &&
          !each.repeat === !dates.repeat_every,
      );
      if (isSet) return { to: './', text: `A reminder of “${oneLine(asked.text)}” is set for then already.` };
      const saidBack = toSayBack(dates, form, home);
      if (saidBack) return show({ values: form, repeat: saidBack });
      const { text, at, repeat, next, warnings } = await perform(home, 'remind', asked);
      const [instant, { timezone }] = [Date.parse(at), home.settings];
      const again = repeat
        ? `. It repeats ${repeat}: ${next.map((date) => formatShort(Date.parse(date), home.settings.timezone)).join(', ')}`
        : '';
      return {
        to: './',
        text: `A reminder of “${text}” on ${dayText(instant, timezone)} at ${formatClock(instant, timezone)}${again}.`,
        warnings,
      };
    },
  });
};
