import { perform } from '../../actions/perform.js';
import { formatClock, formatShort } from '../../core/zone.js';
import { typedIn } from '../forms/inputs.js';
import { handleForm, type Filled } from '../forms/refusal.js';
import { REMINDER_INPUTS, ReminderLine } from '../forms/reminder.js';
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

export const addReminder: FormHandler = (home, form) =>
  handleForm(form, {
    inputs: REMINDER_INPUTS,
    again: (filled) =>
      form.has('from') ? reminderPage(filled) : todayWith(home, new URLSearchParams(), filled),
    async act() {
      const asked = { when: typedIn(form, 'when').trim(), text: typedIn(form, 'text') };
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
