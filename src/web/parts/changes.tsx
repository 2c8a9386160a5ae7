import type { ChangeReport, Piece } from '../../core/change.js';
import { count, cut } from '../../core/text.js';
import { changeAddress } from '../page.js';
import { Section } from './layout.js';
import { When } from './values.js';

const MOST_SHOWN = 5;

function Words({ pieces }: { pieces: Piece[] }) {
  return (
    <>
      {pieces.map(({ text, mark }) =>
        mark === 'added' ? <ins>{text}</ins> : mark === 'removed' ? <del>{text}</del> : text,
      )}
    </>
  );
}

/** Shows changed lines with their words marked, each under the line that stands above it on the page. */
export function ChangedLines({ lines }: { lines: ChangeReport['lines'] }) {
  return (
    <div class="changed">
      {lines.map(({ pieces, above }, index) => (
        <>
          {above && above !== lines[index - 1]?.after && above !== lines[index - 1]?.above && (
            <p class="soft small">{cut(above, 160)}</p>
          )}
          <p>
            <Words pieces={pieces} />
          </p>
        </>
      ))}
    </div>
  );
}

function Row({ change: { id, at, watcher, lines } }: { change: ChangeReport }) {
  const pieces = (lines[0]?.pieces ?? []).slice(0, 7).map((piece, index) => ({
    ...piece,
    text:
      index === 0 && !piece.mark && piece.text.length > 60
        ? `…${piece.text.slice(-60).toWellFormed()}`
        : cut(piece.text, 100),
  }));
  return (
    <li class="row">
      <p class="what changed">
        <Words pieces={pieces} />
        {lines.length > 1 && <span class="soft small"> and {count(lines.length - 1, 'more line')}</span>}
      </p>
      <a href={changeAddress(watcher, id)}>
        <When at={at} />
      </a>
    </li>
  );
}

function Folded({ title, changes }: { title: string; changes: ChangeReport[] }) {
  return changes.length === 0 ? null : (
    <li>
      <details>
        <summary>{count(changes.length, title)}</summary>
        <ul class="rows">
          {changes.map((change) => (
            <Row change={change} />
          ))}
        </ul>
      </details>
    </li>
  );
}

/** Lists a watcher's changes, newest first. */
export function ChangeList({ changes }: { changes: ChangeReport[] }) {
  const counted = changes.filter(({ minor }) => !minor).toReversed();
  return changes.length === 0 ? null : (
    <Section title="Changes">
      <ul class="card rows">
        {counted.slice(0, MOST_SHOWN).map((change) => (
          <Row change={change} />
        ))}
        <Folded title="earlier change" changes={counted.slice(MOST_SHOWN)} />
        <Folded title="minor change" changes={changes.filter(({ minor }) => minor).toReversed()} />
      </ul>
    </Section>
  );
}
