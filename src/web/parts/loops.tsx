import { datesFrom } from '../../actions/loops/schedule.js';
import { TypedInput } from '../../actions/typed-input.js';
import { refusalsFrom } from '../../actions/watchers/refusals.js';
import { UserError } from '../../core/errors.js';
import { field, required } from '../../core/fields.js';
import { repeatInWords } from '../../core/occurrences.js';
import type { LoopReport } from '../../core/reports.js';
import type { LoopChanges } from '../../core/requests.js';
import { count } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { Button } from '../forms/controls.js';
import { inputFor } from '../forms/inputs.js';
import { Badge } from './answers.js';
import { dayText, Due } from './values.js';

export const LOOP_INPUTS = [
  inputFor('title', 'Title', required(field.text('What is owed, such as "Refund for the flight"'))),
  inputFor('owner', 'Owner', field.text('Who owes it')),
  inputFor('due', 'Due', field.text('Such as "friday"; it may be years away')),
  inputFor('lead', 'Notices before', field.text('Such as "90d 30d". One also comes on the day')),
  inputFor('repeat', 'Repeat', field.text('Such as "monthly" or "3 months"')),
];

/** Finds what is wrong with each of a loop's dates, so that a form can show all of it at once. */
export async function faultsOfDates(home: Home, { due, lead, repeat }: LoopChanges): Promise<UserError[]> {
  const input = new TypedInput(home, undefined);
  const each = [{ due }, { lead }, { repeat }].map((one) => refusalsFrom(() => datesFrom(one, input)));
  return (await Promise.all(each)).flat();
}

export const leadsText = ({ lead_days: leads = [] }: LoopReport) =>
  leads.map((days) => `${days}d`).join(', ');

export function LoopBadge({ loop: { status, overdue } }: { loop: LoopReport }) {
  if (status !== 'open') return <Badge tone="plain">{status === 'completed' ? 'Completed' : 'Ended'}</Badge>;
  return overdue ? <Badge tone="warn">Overdue</Badge> : null;
}

export function LoopFacts({ loop }: { loop: LoopReport }) {
  const { due, owner, watchers, watched, reminder } = loop;
  const repeat = repeatInWords(loop);
  return (
    <span class="facts">
      {due && <Due at={due} zone={loop.due_zone} />}
      {owner && <span>from {owner}</span>}
      {repeat && <span>repeats: {repeat}</span>}
      {reminder && <span>only a reminder</span>}
      {leadsText(loop) && <span>notices {leadsText(loop)} before</span>}
      {watchers.length > 0 && (
        <span>
          {count(watchers.length, 'watcher')}
          {!watched && ', none active'}
        </span>
      )}
    </span>
  );
}

/** The next date of a repeating loop has a button in the same place, so each button names its date. */
export const completeLabel = (occurrence: string | undefined) =>
  occurrence ? `Complete ${dayText(Date.parse(occurrence), 'UTC').slice(4)}` : 'Complete';

/** The button that moves a loop on. A reminder's dates pass by themselves, so a reminder can only be ended. */
export function LoopButton({ loop: { id, title, status, occurrence, reminder } }: { loop: LoopReport }) {
  const [action, label] =
    status !== 'open'
      ? ['reopen', 'Reopen']
      : reminder
        ? ['end', 'End it']
        : ['complete', completeLabel(occurrence)];
  return (
    <Button
      action={action}
      hidden={{ id, occurrence }}
      about={title}
      class={action === 'complete' ? 'lead' : undefined}
    >
      {label}
    </Button>
  );
}
