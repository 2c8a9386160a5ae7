// These are the answers to an event: Done, Snooze, That was it and Keep watching.

import { perform } from '../../actions/perform.js';
import { UserError } from '../../core/errors.js';
import { field, required } from '../../core/fields.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import type { Stored } from '../../core/reports.js';
import { cut, oneLine } from '../../core/text.js';
import { formatShort } from '../../core/zone.js';
import { today } from '../../views/today.js';
import { Controls, Form } from '../forms/controls.js';
import { inputFor, typedIn } from '../forms/inputs.js';
import { blank, handleForm, type Filled } from '../forms/refusal.js';
import { idIn, type FormHandler, type Page, type View } from '../page.js';
import { Heading } from '../parts/layout.js';
import { titleFor } from '../parts/state.js';
import { dayText } from '../parts/values.js';

const UNTIL = inputFor(
  'until',
  'Snooze until',
  required(field.time('Such as "3h", "friday 9am" or 2027-03-01')),
);

const titleIn = (form: URLSearchParams) => `“${cut(oneLine(form.get('title') ?? idIn(form)), 100)}”`;

export const acknowledge: FormHandler = async (home, form) => {
  const { acknowledged: events } = await perform(home, 'ack', { names: idIn(form).split(' ') });
  if (events.length === 0) return { text: `${titleIn(form)} was done already.` };
  return { text: `Done: ${titleIn(form)}.` };
};

export const confirmMaybe: FormHandler = async (home, form) => {
  const { entry, watching, cancelled } = await perform(home, 'confirm', { name: idIn(form) });
  return {
    text: `Confirmed. “${titleFor(entry, entry.id)}” is ${watching ? 'still' : 'no longer'} watched.`,
    warnings: cancelled.map(({ title }) => `Cancelled “${title}”, which was waiting unless this happened.`),
  };
};

function snoozeForm(id: string, title: string, filled: Filled): Page {
  const body = (
    <div class="narrow">
      <Heading title="Snooze" under={title} />
      <Form action="snooze" hidden={{ id, title }} filled={filled} class="card stack">
        <Controls inputs={[UNTIL]} filled={filled} />
        <div class="buttons">
          <button class="primary">Snooze</button>
          <a class="button" href="./">
            Back
          </a>
        </div>
      </Form>
    </div>
  );
  return { title: 'Snooze', section: 'today', body };
}

export const snoozePage: View = (home, query) => {
  const id = idIn(query);
  const { needs_you: needs, news, upcoming } = today(home, { days: MAX_LIFE_DAYS });
  const item = [...needs, ...news, ...upcoming].find((each) => each.id === id || each.event === id);
  if (!item) throw new UserError('That has been dealt with, so there is nothing to snooze.');
  return snoozeForm(id, cut(oneLine(item.title), 200), blank());
};

export const snoozeEvent: FormHandler = (home, form) => {
  async function snoozeUntil(typed?: string) {
    const { until } = await perform(home, 'snooze', { names: idIn(form).split(' '), until: typed });
    const when = formatShort(Date.parse(until), home.settings.timezone);
    return { text: `Snoozed ${titleIn(form)} until ${when}.` };
  }
  if (!form.has('until')) return snoozeUntil();
  return handleForm(form, {
    inputs: [UNTIL],
    again: (filled) => snoozeForm(idIn(form), form.get('title') ?? '', filled),
    act: async () => ({ ...(await snoozeUntil(typedIn(form, 'until').trim())), to: './' }),
  });
};

export const wakeEvent: FormHandler = async (home, form) => {
  await perform(home, 'reopen', { names: idIn(form).split(' ') });
  return { to: './', text: `${titleIn(form)} is no longer snoozed.` };
};

export const keepWatching: FormHandler = async (home, form) => {
  const { renewed } = await perform(home, 'renew', {
    names: [form.get('watcher') ?? ''],
    answers: [idIn(form)],
  });
  const { entry, first_look: look, warnings } = renewed[0] as Stored;
  const until = dayText(Date.parse(entry.expires_at), home.settings.timezone);
  const caveat =
    look?.answer === 'yes'
      ? 'It is still so, and will be told again at the next sweep.'
      : look?.answer === 'could_not_check' && `It cannot be checked just now: ${look.seen}`;
  return {
    text: `Watching “${titleFor(entry, entry.id)}” until ${until}.`,
    warnings: [...(caveat ? [caveat] : []), ...warnings],
    watcher: entry.id,
  };
};
