import type { Child } from 'hono/jsx';
import { refusalOf } from '../../core/errors.js';
import { count } from '../../core/text.js';
import { logs } from '../../views/logs.js';
import { Advice } from './advice.js';
import { Section } from './layout.js';
import { paged } from './paging.js';
import { useHome, useVisit } from './visit.js';

const OUTPUT_PAGE = 5000;

/** Shows all of a job's output. Very long output is paged from its end, where the result is. */
export function Output({ id }: { id: string }) {
  const { query } = useVisit();
  const home = useHome();
  let shown: Child;
  const gone = refusalOf(() => {
    const { lines, running, exit_code: code, start_dropped: isCut } = logs(home, id);
    const page = paged(lines.toReversed(), 'watcher', query, {
      name: 'output',
      size: OUTPUT_PAGE,
      label: 'Earlier output',
    });
    shown = (
      <div class="card stack">
        <p class="facts">
          <span>{running ? 'Still running' : code === null ? 'Ended' : `Exited with ${code}`}</span>
          <span>{count(lines.length, 'line')}</span>
          {isCut && <span>its start was too long to keep</span>}
        </p>
        {lines.length > 0 && <pre class="seen">{page.shown.toReversed().join('\n')}</pre>}
        {page.links}
      </div>
    );
  });
  return (
    <Section title="Output">
      {gone ? (
        <p class="card soft">
          <Advice text={gone} />
        </p>
      ) : (
        shown
      )}
    </Section>
  );
}
