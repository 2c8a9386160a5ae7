import { perform } from '../../actions/perform.js';
import { UserError } from '../../core/errors.js';
import { openHome } from '../../home/home.js';
import { list, showNamed } from '../../views/list.js';
import { examples, type Cli } from '../define.js';
import { loopLines, remarksOnStored, storedLines } from '../describe.js';
import { collect } from '../field-flags.js';
import { KindFlags } from '../kind-flags.js';
import { changesFrom, withWatcherFlags, type WatcherFlags } from '../watcher-flags.js';

export function defineEdit(cli: Cli): void {
  const command = withWatcherFlags(
    cli.command('edit <id>', "change a watcher; takes add's flags, and its kind's"),
  )
    .option('--kind <kind>', 'change its kind')
    .option('--unset <key>', 'remove an optional setting', collect)
    .addHelpText(
      'after',
      `${examples('edit w-7c1ea --every 1h', 'edit w-7c1ea --query "from:insurer.example"', 'edit w-7c1ea --unset notify')}\n\nA change to what it asks arms it anew.`,
    );
  const kindFlags = new KindFlags(command, (words, flags) => {
    if (flags.kind !== undefined) return flags.kind;
    const watchers = list(openHome(cli.surroundings.world, flags.home), { all: true });
    return words.map((word) => watchers.find(({ id }) => id === word)).find(Boolean)?.entry.kind;
  });
  cli.handle<WatcherFlags & { kind?: string; unset?: string[] }>(
    command,
    async (terminal, [id = ''], flags) => {
      if (Object.keys(flags).every((name) => ['home', 'json', 'check', 'timezone'].includes(name)))
        throw new UserError('Nothing to change. See: watchers edit --help');
      const named = showNamed(terminal.home, id);
      const config = kindFlags.configFrom(
        flags,
        'loop' in named ? 'date_reached' : (flags.kind ?? named.entry.kind),
      );
      const changes = { ...changesFrom(flags), config, kind: flags.kind, unset: flags.unset };
      const result = await perform(terminal.home, 'edit', { name: id, changes });
      if ('loop' in result) return terminal.show(result.loop, () => loopLines(result.loop, terminal.home));
      await terminal.show(result.entry, () =>
        storedLines('Edited', result.entry, terminal.home, flags.timezone),
      );
      remarksOnStored(terminal, [result]);
    },
  );
}
