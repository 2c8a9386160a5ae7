import { field, required } from '../../core/fields.js';
import { Control, Form } from './controls.js';
import { inputFor } from './inputs.js';
import type { Filled } from './refusal.js';
import { SaidBack } from './said-back.js';

export const REMINDER_INPUTS = [
  inputFor('text', 'Remind me to', required(field.text('Such as "Call the dentist"'))),
  inputFor('when', 'When', required(field.text('Such as "friday 9am" or "every monday"'))),
];

/** The form for a reminder. `from` says which page to show again if the form is refused. */
export function ReminderLine({ filled, from }: { filled: Filled; from?: string }) {
  return (
    <Form action="remind" hidden={{ from }} filled={filled} class="card inline">
      {REMINDER_INPUTS.map((input) => (
        <Control input={input} filled={filled} />
      ))}
      <button class="primary">Add reminder</button>
      <SaidBack filled={filled} />
    </Form>
  );
}
