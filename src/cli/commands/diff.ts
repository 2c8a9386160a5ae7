import type { ChangeReport } from '../../core/change.js';
import { cut, plain } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { Cli, examples } from '../define.js';
import { when } from '../describe.js';

const MARKS = {
  plain: { removed: ['[-', '-]'], added: ['{+', '+}'] },
  coloured: { removed: ['\u001b[9;31m', '\u001b[0m'], added: ['\u001b[1;32m', '\u001b[0m'] },
};

function changeLines(
  { at, minor, lines }: ChangeReport,
  home: Home,
  marks: (typeof MARKS)['plain'],
): string[] {
  const shown = lines.flatMap((line, index) => {
    const { before, after, above, pieces } = line;
    const previous = lines[index - 1];
    const text = pieces.map((piece) =>
      piece.mark ? marks[piece.mark].join(plain(piece.text)) : plain(piece.text),
    );
    const follows = above === previous?.after || above === previous?.before;
    return [
      ...(line.minor && previous?.minor === false ? ['Minor:'] : []),
      ...(above && !follows ? [`  ${cut(plain(above), 100)}`] : []),
      before === null || after === null
        ? `${before === null ? '+' : '-'} ${marks === MARKS.plain ? plain(before ?? after ?? '') : text.join('')}`
        : `~ ${text.join('')}`,
    ];
  });
  return [`${minor ? 'A minor change' : 'Changed'} on ${when(at, home)}`, ...shown];
}

export function defineDiff(cli: Cli): void {
  const command = cli
    .projectCommand('diff <id>', "a watcher's last change in full, or an event's")
    .option('--all', 'the last 50 changes, minor ones too')
    .addHelpText('after', examples('diff w-7c1ea', 'diff e-k3v9x2qd7m', 'diff w-7c1ea --all'));
  cli.handle<{ all?: boolean }>(command, async (terminal, [name = ''], { all }) => {
    const { home } = terminal;
    const changes = (await import('../../views/diff.js')).diff(home, name, { all });
    if (terminal.json) return terminal.show(changes, () => []);
    if (changes.length === 0) return terminal.remark('It has seen no change yet.');
    const marks =
      process.stdout.isTTY && process.stdout.hasColors(home.world.env) ? MARKS.coloured : MARKS.plain;
    await home.world.print(
      changes.map((change) => `${changeLines(change, home, marks).join('\n')}\n`).join('\n'),
    );
  });
}
