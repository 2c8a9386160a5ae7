import type { Child } from 'hono/jsx';
import { Button } from '../forms/controls.js';
import type { Outcome } from '../page.js';
import { Look, Warnings } from './answers.js';
import { RowContext, useVisit } from './visit.js';

function Said({
  id,
  outcome: { text, canUndo, look, warnings, watcher, offers = [] },
}: {
  id: string;
  outcome: Outcome;
}) {
  return (
    <>
      <div class="said">
        <strong>{text}</strong>
        {canUndo && (
          <Button action="undo" hidden={{ id }} about={text}>
            Undo
          </Button>
        )}
      </div>
      {look && <Look report={look} watcher={watcher} />}
      <Warnings
        lines={warnings?.map((line) =>
          offers.length > 0 ? line.replace(/ To leave out every line.*/s, '') : line,
        )}
        watcher={watcher}
      />
      {offers.length > 0 && (
        <Button action="leave-out" hidden={{ id: watcher, words: offers.join('\n') }}>
          {`Leave out every line with ${offers.map((words) => `“${words}”`).join(' or ')}`}
        </Button>
      )}
    </>
  );
}

/** Says what came of the last form, unless a row says so. */
export function OutcomeNotice() {
  const { outcomes, query } = useVisit();
  const [id, outcome] = outcomes.at(-1) ?? [];
  if (!id || !outcome || outcome.row || id !== query.getAll('done').at(-1)) return null;
  const tone = outcome.look?.answer === 'could_not_check' ? 'warn' : 'good';
  return (
    <div class={`notice ${tone} ${outcome.floats ? 'floating' : ''}`} role="status">
      <Said id={id} outcome={outcome} />
    </div>
  );
}

/** A list in which a row that has been dealt with stays in its place, and says what was done. */
export function Rows({ rows, ids = [], empty }: { rows: Child[]; ids?: string[]; empty?: Child }) {
  const done = useVisit().outcomes.flatMap(([id, outcome]) =>
    outcome.row ? { id, outcome, ...outcome.row } : [],
  );
  const shown: (number | (typeof done)[number])[] = rows.flatMap((_row, index) =>
    // A loop that comes again would otherwise have a second row, and push the others down.
    done.some(({ of }) => of === ids[index]) ? [] : index,
  );
  for (const each of done.toSorted((a, b) => a.place - b.place)) shown.splice(each.place, 0, each);
  if (shown.length === 0) return <>{empty}</>;
  return (
    <ul class="card rows">
      {shown.map((each, place) =>
        typeof each === 'number' ? (
          <li>
            <RowContext.Provider value={`${place}:${each}`}>{rows[each]}</RowContext.Provider>
          </li>
        ) : (
          <li class="done" id={`done-${each.id}`}>
            <div class="was" inert>
              {each.was}
            </div>
            <div class="outcome good" role="status">
              <Said id={each.id} outcome={each.outcome} />
            </div>
          </li>
        ),
      )}
    </ul>
  );
}
