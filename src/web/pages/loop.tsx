import { perform } from '../../actions/perform.js';
import { field, required } from '../../core/fields.js';
import type { LoopReport } from '../../core/reports.js';
import type { LoopChanges } from '../../core/requests.js';
import { count } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { formatClock, localDay } from '../../core/zone.js';
import type { Home } from '../../home/home.js';
import { history } from '../../views/history.js';
import { list } from '../../views/list.js';
import { showLoop } from '../../views/loops.js';
import { pastAction } from '../../views/past-actions.js';
import { Button, Controls, Form } from '../forms/controls.js';
import { inputFor, typedIn } from '../forms/inputs.js';
import { blank, changedMeanwhile, handleForm, type Filled } from '../forms/refusal.js';
import { repeatToSayBack, SaidBack } from '../forms/said-back.js';
import {
  address,
  idIn,
  loopAddress,
  watcherAddress,
  type FormHandler,
  type Page,
  type View,
} from '../page.js';
import { History } from '../parts/history.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { faultsOfDates, leadsText, LOOP_INPUTS, LoopBadge, LoopButton, LoopFacts } from '../parts/loops.js';
import { StateBadge, titleFor } from '../parts/state.js';
import { dayText, END_OF_DAY, When } from '../parts/values.js';

const NOTE = inputFor('note', 'Note', required(field.text('What has happened, or was agreed')));

/** Gives a loop as its form shows it. Each `was.` value is what an input held at first, so only changes are saved. */
function storedValues(loop: LoopReport, { settings }: Home): URLSearchParams {
  const [due, zone] = [timeIfValid(loop.due), loop.due_zone ?? settings.timezone];
  const values = {
    title: loop.title,
    owner: loop.owner ?? '',
    due:
      due === undefined
        ? ''
        : `${localDay(due, zone).date} ${formatClock(due, zone).replace(END_OF_DAY, '')}`.trim(),
    lead: leadsText(loop),
    repeat: loop.repeat_every ?? '',
  };
  return new URLSearchParams(
    Object.entries(values).flatMap(([name, text]): [string, string][] => [
      [name, text],
      [`was.${name}`, text],
    ]),
  );
}

function oneLoop(
  home: Home,
  loop: LoopReport,
  { note = blank(), edit = { values: storedValues(loop, home) } }: { note?: Filled; edit?: Filled } = {},
): Page {
  const { id, title, notes, status } = loop;
  const watchers = list(home, { all: true, loop: id });
  const formerly = Object.fromEntries(
    LOOP_INPUTS.map(({ name }) => [`was.${name}`, edit.values.get(`was.${name}`)]),
  );
  const body = (
    <>
      <Heading
        title={title}
        under={
          <span class="facts">
            <LoopBadge loop={loop} />
            <LoopFacts loop={loop} />
          </span>
        }
      >
        {status === 'open' && (
          <a class="button" href={address('add', { loop: id })}>
            Add a watcher
          </a>
        )}
        <LoopButton loop={loop} />
      </Heading>
      <div class="columns">
        <div>
          <Section title="Notes">
            <div class="stack">
              {notes.length > 0 && (
                <ol class="card rows">
                  {notes.map(({ at, text }) => (
                    <li class="row">
                      <p class="what lines">{text}</p>
                      <span class="soft small">
                        <When at={at} />
                      </span>
                    </li>
                  ))}
                </ol>
              )}
              <Form action="note" hidden={{ id }} filled={note} class="card stack">
                <Controls inputs={[NOTE]} filled={note} />
                <div class="buttons">
                  <button>Add note</button>
                </div>
              </Form>
            </div>
          </Section>
          <Section title="Its watchers">
            {watchers.length === 0 ? (
              <Empty title="Nothing watches for it." />
            ) : (
              <ul class="card rows">
                {watchers.map((listed) => (
                  <li class="row">
                    <a class="what title" href={watcherAddress(listed.id)}>
                      {titleFor(listed.entry, listed.id)}
                    </a>
                    <StateBadge of={listed} />
                  </li>
                ))}
              </ul>
            )}
          </Section>
          <History id={id} items={history(home, id)} path="loop" />
        </div>
        <div>
          <Section title="Correct it">
            <Form action="loop" hidden={{ id, ...formerly }} filled={edit} class="card stack">
              <Controls inputs={LOOP_INPUTS} filled={edit} />
              <SaidBack filled={edit} />
              <div class="buttons">
                <button>Save</button>
              </div>
            </Form>
          </Section>
          {status === 'open' && !loop.reminder && (
            <details class="card ending">
              <summary>No longer needed</summary>
              <p class="soft small">
                It ends without being completed, and its watchers are cancelled. You can reopen it later.
              </p>
              <Button action="end" hidden={{ id }} about={title} class="danger">
                End this loop
              </Button>
            </details>
          )}
        </div>
      </div>
    </>
  );
  return { title, section: 'ledger', body };
}

export const loopPage: View = (home, query) => oneLoop(home, showLoop(home, idIn(query)));

export const editLoop: FormHandler = (home, form) => {
  const loop = showLoop(home, idIn(form));
  const changed = LOOP_INPUTS.filter(({ name }) => typedIn(form, name) !== typedIn(form, `was.${name}`));
  const changes: LoopChanges = Object.fromEntries(
    changed.map(({ name }) => [name, typedIn(form, name).trim() || (name === 'owner' ? '' : 'none')]),
  );
  return handleForm(form, {
    inputs: LOOP_INPUTS,
    again: (edit) => oneLoop(home, loop, { edit }),
    otherFaults: () => faultsOfDates(home, changes),
    async act() {
      const now = storedValues(loop, home);
      const stale = changed.find(({ name }) => typedIn(now, name) !== typedIn(form, `was.${name}`));
      if (stale) throw changedMeanwhile(form, stale.name, typedIn(now, stale.name));
      const repeat = await repeatToSayBack(home, form, changes, loop);
      if (repeat) return oneLoop(home, loop, { edit: { values: form, repeat } });
      if (changed.length > 0)
        await perform(home, 'updateLoop', { ...changes, name: loop.id, timezone: loop.due_zone });
      return { to: loopAddress(loop.id), text: changed.length > 0 ? 'Saved.' : 'Nothing was changed.' };
    },
  });
};

export const addNote: FormHandler = (home, form) =>
  handleForm(form, {
    inputs: [NOTE],
    again: (note) => oneLoop(home, showLoop(home, idIn(form)), { note }),
    async act() {
      const { id } = await perform(home, 'updateLoop', {
        name: idIn(form),
        note: typedIn(form, 'note').trim(),
      });
      return { to: loopAddress(id), text: 'Noted.' };
    },
  });

const alsoCancelled = (ids: string[]) =>
  ids.length > 0 ? ` That cancelled ${count(ids.length, 'watcher')}.` : '';

export const completeLoop: FormHandler = async (home, form) => {
  const occurrenceMeant = form.get('occurrence') ?? undefined;
  const update = {
    name: idIn(form),
    status: 'completed',
    occurrence: occurrenceMeant,
    needsOccurrence: true,
  } as const;
  const { title, completed, occurrence, cancelled } = await perform(home, 'updateLoop', update);
  const hasChanged = pastAction(home, home.caller?.ids?.[0] ?? '')?.text !== undefined;
  const next =
    completed === undefined ? '' : ` It is next due on ${dayText(Date.parse(occurrence ?? ''), 'UTC')}.`;
  return {
    text:
      (hasChanged ? `Completed “${title}”.` : `“${title}” was completed already.`) +
      next +
      alsoCancelled(cancelled),
  };
};

export const endLoop: FormHandler = async (home, form) => {
  const { title, cancelled } = await perform(home, 'updateLoop', { name: idIn(form), status: 'cancelled' });
  return { text: `Ended “${title}”.${alsoCancelled(cancelled)}` };
};

export const reopenLoop: FormHandler = async (home, form) => {
  const { id, title, watchers } = await perform(home, 'updateLoop', { name: idIn(form), status: 'open' });
  const hasCancelled = watchers.some(({ status }) => status === 'cancelled');
  const warnings = hasCancelled
    ? ['Its cancelled watchers stay cancelled. Open each one that you still need, and renew it.']
    : [];
  return { to: loopAddress(id), text: `Reopened “${title}”.`, warnings };
};
