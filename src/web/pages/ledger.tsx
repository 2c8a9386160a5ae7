import { perform } from '../../actions/perform.js';
import type { LoopReport } from '../../core/reports.js';
import type { NewLoop } from '../../core/requests.js';
import { cut, oneLine } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { listLoops } from '../../views/loops.js';
import { Controls, Form } from '../forms/controls.js';
import { typedIn } from '../forms/inputs.js';
import { blank, handleForm, type Filled } from '../forms/refusal.js';
import { repeatToSayBack, SaidBack } from '../forms/said-back.js';
import { loopAddress, type FormHandler, type Page, type View } from '../page.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { faultsOfDates, LOOP_INPUTS, LoopBadge, LoopButton, LoopFacts } from '../parts/loops.js';
import { Rows } from '../parts/outcomes.js';
import { paged } from '../parts/paging.js';

function Row({ loop }: { loop: LoopReport }) {
  const note = loop.notes.findLast(({ occurrence }) => !occurrence);
  return (
    <div class="row">
      <div class="what">
        <a class="title" href={loopAddress(loop.id)}>
          {loop.title}
        </a>{' '}
        <LoopBadge loop={loop} />
        {note && <p class="small">{cut(oneLine(note.text), 140)}</p>}
        <LoopFacts loop={loop} />
      </div>
      <LoopButton loop={loop} />
    </div>
  );
}

function ledger(home: Home, query: URLSearchParams, filled: Filled): Page {
  const all = query.has('all');
  const loops = listLoops(home, { all });
  const { shown, links } = paged(loops, 'ledger', query);
  const rows = shown.map((loop) => <Row loop={loop} />);
  const body = (
    <>
      <Heading title="Ledger" under="What somebody owes, and dates that are far away or come again.">
        <a class="button" href={all ? 'ledger' : 'ledger?all=on'}>
          {all ? 'Only open ones' : 'Closed ones too'}
        </a>
      </Heading>
      <div class="columns">
        <Section title={all ? 'All loops' : 'Open loops'} note={loops.length > 0 && loops.length}>
          <Rows
            rows={rows}
            ids={shown.map(({ id }) => id)}
            empty={
              <Empty title="No loop is open.">
                A loop stays here until you complete it: a refund, a passport, the rent.
              </Empty>
            }
          />
          {links}
        </Section>
        <Section title="A new loop">
          <Form action="ledger" filled={filled} class="card stack">
            <Controls inputs={LOOP_INPUTS} filled={filled} />
            <SaidBack filled={filled} />
            <div class="buttons">
              <button class="primary">Add loop</button>
            </div>
          </Form>
        </Section>
      </div>
    </>
  );
  return { title: 'Ledger', section: 'ledger', body, rows };
}

export const ledgerPage: View = (home, query) => ledger(home, query, blank());

export const openLoop: FormHandler = (home, form) =>
  handleForm(form, {
    inputs: LOOP_INPUTS,
    again: (filled) => ledger(home, new URLSearchParams(), filled),
    otherFaults: (changes) => faultsOfDates(home, changes),
    async act(changes) {
      const repeat = await repeatToSayBack(home, form, changes);
      if (repeat) return ledger(home, new URLSearchParams(), { values: form, repeat });
      const { id, overdue } = await perform(home, 'addLoop', {
        ...(changes as NewLoop),
        title: typedIn(form, 'title').trim(),
      });
      const warnings = overdue
        ? ['Its date has passed, so it is overdue already. If the year is wrong, correct it below.']
        : [];
      return { to: loopAddress(id), text: 'Added.', warnings };
    },
  });
