// A repeat is said back with its next dates before it is saved, since a misread one would go wrong for years.

import { datesFrom } from '../../actions/loops/schedule.js';
import { TypedInput } from '../../actions/typed-input.js';
import type { Loop } from '../../core/loop.js';
import { nextDates, repeatInWords } from '../../core/occurrences.js';
import type { LoopChanges } from '../../core/requests.js';
import type { Home } from '../../home/home.js';
import { When } from '../parts/values.js';
import type { Filled } from './refusal.js';

/** The repeat of these dates in words, unless they have none or the form has shown those very words. */
export function toSayBack(dates: Loop, form: URLSearchParams, { settings }: Home): Filled['repeat'] {
  const rule = repeatInWords(dates);
  const next = nextDates(dates, settings.timezone);
  const agreed = ['when', 'repeat', 'due'].map((name) => form.get(name)).join();
  return rule && form.get('agreed') !== agreed ? { rule, next, agreed } : undefined;
}

export async function repeatToSayBack(
  home: Home,
  form: URLSearchParams,
  changes: LoopChanges,
  stored?: Loop,
) {
  if (changes.repeat === undefined) return undefined;
  const dates: Loop = structuredClone(stored) ?? { id: '', title: '', status: 'open', notes: [] };
  (await datesFrom(changes, new TypedInput(home, stored?.due_zone)))(dates);
  return toSayBack(dates, form, home);
}

export function SaidBack({ filled: { repeat } }: { filled: Filled }) {
  return !repeat ? null : (
    <div class="notice warn said-back" role="status" tabindex={-1} autofocus>
      <input type="hidden" name="agreed" value={repeat.agreed} />
      <strong>It will repeat {repeat.rule}. Press again to save it.</strong>
      <p class="facts">
        {repeat.next.map((at) => (
          <When at={at} full />
        ))}
      </p>
    </div>
  );
}
