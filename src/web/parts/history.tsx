import { cut, oneLine } from '../../core/text.js';
import type { HistoryItem } from '../../views/history.js';
import { changeAddress } from '../page.js';
import { Section } from './layout.js';
import { paged } from './paging.js';
import { inWords, When } from './values.js';
import { useVisit } from './visit.js';

export function History({
  id,
  items,
  path = 'watcher',
}: {
  id: string;
  items: HistoryItem[];
  path?: string;
}) {
  const { shown, links } = paged(
    items.filter(({ type }) => type !== 'closed').reverse(),
    path,
    useVisit().query,
    {
      size: 20,
      label: 'More history',
    },
  );
  return items.length === 0 ? null : (
    <Section title="History">
      <ol class="card history" id="history">
        {shown.map(({ at, type, detail, entry, data }) => {
          const label = type === 'triggered' ? 'Fired' : inWords(type);
          // A job's event ends with the output, which has its own place on the page.
          const said =
            data && 'exit_code' in data ? detail.replace(/(; its output ends:)?\n.*/s, '') : detail;
          return (
            <li>
              <strong>
                {typeof data?.change === 'string' ? (
                  <a href={changeAddress(id, data.change)}>{label}</a>
                ) : (
                  label
                )}
              </strong>
              <span class="soft">{detail !== entry?.title && cut(oneLine(said), 200)}</span>
              <When at={at} />
            </li>
          );
        })}
      </ol>
      {links}
    </Section>
  );
}
