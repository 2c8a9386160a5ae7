import { cut, oneLine } from '../../core/text.js';
import { formatLocal } from '../../core/zone.js';
import { history } from '../../views/history.js';
import type { JsonObject } from '../../core/values.js';
import { cutRemark, limitFrom, withLimit } from '../limit.js';
import { type Cli, examples } from '../define.js';

export function defineHistory(cli: Cli): void {
  const command = cli
    .command('history [id]', 'what happened, to one watcher or to all')
    .addHelpText('after', examples('history w-7c1ea'));
  cli.handle<JsonObject>(withLimit(command), async (terminal, [id], flags) => {
    const all = history(terminal.home, id);
    const older = Math.max(0, all.length - limitFrom(flags));
    const items = all.slice(older);
    const { timezone } = terminal.home.settings;
    await terminal.show(items, () =>
      items.map(({ at, watcher, type, detail }) =>
        `${formatLocal(Date.parse(at), timezone)}  ${oneLine(watcher)}  ${type.padEnd(9)}  ${cut(oneLine(detail), 200)}`.trimEnd(),
      ),
    );
    if (older > 0) terminal.remark(cutRemark(older));
  });
}
