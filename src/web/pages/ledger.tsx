import { field, required } from '../../core/fields.js';
import type { LoopReport } from '../../core/reports.js';
import type { NewLoop } from '../../core/requests.js';
import { count, cut, oneLine } from '../../core/text.js';
import { addLoop, listLoops, showLoop, updateLoop } from '../../operations/ledger/loops.js';
import { list } from '../../operations/watchers/list.js';
import type { Home } from '../../store/home.js';
import { Button, Controls, Form } from '../forms/controls.js';
import { changesIn, inputsFor, typedIn } from '../forms/inputs.js';
import { actOrShowRefusal, type Filled } from '../forms/refusal.js';
import { address, idIn, loopAddress, watcherAddress, type Action, type Page, type View } from '../page.js';
import { Badge } from '../parts/answers.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { paged } from '../parts/paging.js';
import { StateBadge, titleFor } from '../parts/state.js';
import { capitalised, When } from '../parts/values.js';

const LOOP_INPUTS = inputsFor(
  {
    title: required(field.text('What is owed')),
    owner: field.text('Who owes it'),
    due: field.text('Such as "friday"; it may be years away'),
    lead: field.text('Notices this long before, such as "90d,30d"'),
    repeat: field.text('Such as "monthly" or "3 months"'),
  },
  '',
);
const NOTE_INPUTS = inputsFor({ note: required(field.text('What has happened, or was agreed')) }, '');

function LoopBadge({ loop: { status, overdue } }: { loop: LoopReport }) {
  if (status !== 'open') return <Badge tone="plain">{capitalised(status)}</Badge>;
  return overdue ? <Badge tone="warn">Overdue</Badge> : null;
}

function Facts({ loop, full }: { loop: LoopReport; full?: boolean }) {
  const { due, owner, repeat_every: repeat, watchers, watched } = loop;
  return (
    <span class="facts">
      {due && (
        <span>
          due <When at={due} full={full} />
        </span>
      )}
      {owner && <span>from {owner}</span>}
      {repeat && <span>repeats: {repeat}</span>}
      {watchers.length > 0 && (
        <span>
          {count(watchers.length, 'watcher')}
          {!watched && ', none active'}
        </span>
      )}
    </span>
  );
}

function Complete({ loop: { id, title, status, occurrence } }: { loop: LoopReport }) {
  return status === 'open' ? (
    <Button action="complete" hidden={{ id, occurrence }} about={title} class="lead">
      Complete
    </Button>
  ) : null;
}

function Row({ loop }: { loop: LoopReport }) {
  const note = loop.notes.at(-1);
  return (
    <li>
      <div class="what">
        <a class="title" href={loopAddress(loop.id)}>
          {loop.title}
        </a>{' '}
        <LoopBadge loop={loop} />
        {note && <p class="small">{cut(oneLine(note.text), 140)}</p>}
        <Facts loop={loop} />
      </div>
      <Complete loop={loop} />
    </li>
  );
}

function ledger(home: Home, query: URLSearchParams, filled: Filled): Page {
  const all = query.has('all');
  const loops = listLoops(home, { all });
  const { shown, links } = paged(loops, 'ledger', query);
  const body = (
    <>
      <Heading title="Ledger" under="What somebody owes, and dates that are far away or come again.">
        <a class="button" href={all ? 'ledger' : 'ledger?all=on'}>
          {all ? 'Only open ones' : 'Closed ones too'}
        </a>
      </Heading>
      <div class="columns">
        <Section title={all ? 'All loops' : 'Open loops'} note={loops.length > 0 && loops.length}>
          {loops.length === 0 ? (
            <Empty title="No loop is open.">
              A loop stays here until you complete it: a refund, a passport, the rent.
            </Empty>
          ) : (
            <ul class="card rows">
              {shown.map((loop) => (
                <Row loop={loop} />
              ))}
            </ul>
          )}
          {links}
        </Section>
        <Section title="A new loop">
          <Form action="ledger" filled={filled} class="card stack">
            <Controls inputs={LOOP_INPUTS} filled={filled} />
            <div class="buttons">
              <button class="primary">Add loop</button>
            </div>
          </Form>
        </Section>
      </div>
    </>
  );
  return { title: 'Ledger', section: 'ledger', body };
}

function oneLoop(home: Home, loop: LoopReport, filled: Filled): Page {
  const { id, title, notes, status } = loop;
  const watchers = list(home, { all: true, loop: id });
  const body = (
    <>
      <Heading
        title={title}
        under={
          <span class="facts">
            <LoopBadge loop={loop} />
            <Facts loop={loop} full />
          </span>
        }
      >
        {status === 'open' && (
          <a class="button" href={address('add', { loop: id })}>
            Add a watcher
          </a>
        )}
        <Complete loop={loop} />
      </Heading>
      <div class="columns">
        <Section title="Notes">
          <div class="stack">
            {notes.length > 0 && (
              <ol class="card rows">
                {notes.map(({ at, text }) => (
                  <li>
                    <p class="what lines">{text}</p>
                    <span class="soft small">
                      <When at={at} />
                    </span>
                  </li>
                ))}
              </ol>
            )}
            <Form action="note" hidden={{ id }} filled={filled} class="card stack">
              <Controls inputs={NOTE_INPUTS} filled={filled} />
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
                <li>
                  <a class="what title" href={watcherAddress(listed.id)}>
                    {titleFor(listed.entry, listed.id)}
                  </a>
                  <StateBadge of={listed} />
                </li>
              ))}
            </ul>
          )}
        </Section>
      </div>
    </>
  );
  return { title, section: 'ledger', body };
}

export const ledgerPage: View = (home, query) => ledger(home, query, { values: new URLSearchParams() });
export const loopPage: View = (home, query) =>
  oneLoop(home, showLoop(home, idIn(query)), { values: new URLSearchParams() });

export const openLoop: Action = (home, form) =>
  actOrShowRefusal(
    form,
    LOOP_INPUTS,
    (filled) => ledger(home, new URLSearchParams(), filled),
    async () => {
      const { id } = await addLoop(
        home,
        typedIn(form, 'title').trim(),
        changesIn(form, LOOP_INPUTS) as NewLoop,
      );
      return { to: loopAddress(id), text: 'Added.' };
    },
  );

export const addNote: Action = (home, form) =>
  actOrShowRefusal(
    form,
    NOTE_INPUTS,
    (filled) => oneLoop(home, showLoop(home, idIn(form)), filled),
    async () => {
      const { id } = await updateLoop(home, idIn(form), { note: typedIn(form, 'note').trim() });
      return { to: loopAddress(id), text: 'Noted.' };
    },
  );

export const completeLoop: Action = async (home, form) => {
  const changes = { status: 'completed', occurrence: form.get('occurrence') ?? undefined } as const;
  const { title, completed, occurrence, cancelled } = await updateLoop(home, idIn(form), changes, {
    needsOccurrence: true,
  });
  const sentences = [
    completed === null ? `That date of “${title}” was completed already.` : `Completed “${title}”.`,
    completed !== undefined && `It is next due on ${occurrence}.`,
    cancelled.length > 0 && `That cancelled ${count(cancelled.length, 'watcher')}.`,
  ];
  return { to: form.get('from') === 'today' ? './' : 'ledger', text: sentences.filter(Boolean).join(' ') };
};
