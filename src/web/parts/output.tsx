import type { Child } from 'hono/jsx';
import { refusalOf } from '../../core/errors.js';
import { count } from '../../core/text.js';
import { logs } from '../../views/logs.js';
import { Advice } from './advice.js';
import { Section } from './layout.js';
import { paged } from './paging.js';
import { useHome, useVisit } from './visit.js';

const OUTPUT_PAGE = 1000;

/** Shows all of a job's output. Very long output is paged from its end, where the result is. */
export function Output({ id }: { id: string }) {
  const { query } = useVisit();
  const home = useHome();
  let shown: Child;
  const gone = refusalOf(() => {
    const { lines, running, exit_code: code, start_dropped: isCut, command } = logs(home, id);
    const page = paged(lines.toReversed(), 'watcher', query, {
      name: 'output',
      size: OUTPUT_PAGE,
      label: 'Earlier output',
      ways: ['Later', 'Earlier'],
    });
    shown = (
      <div class="card stack">
        {command && (
          <p>
            <code>{command}</code>
          </p>
        )}
        <p class="facts">
          <span>{running ? 'Still running' : code === null ? 'Ended' : `Exited with ${code}`}</span>
          <span>{count(lines.length, 'line')}</span>
          {isCut && <span>its start was too long to keep</span>}
        </p>
        {lines.length > 0 && (
          <div class="from-its-end" tabindex={0} role="region" aria-label="The output">
            <pre class="seen">{page.shown.toReversed().join('\n')}</pre>
          </div>
        )}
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
