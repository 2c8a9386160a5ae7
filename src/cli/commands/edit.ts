import { UserError } from '../../core/errors.js';
import { list, show } from '../../views/list.js';
import { edit } from '../../actions/watchers/edit.js';
import { openHome } from '../../home/home.js';
import { type Cli, examples } from '../define.js';
import { collect } from '../field-flags.js';
import { KindFlags } from '../kind-flags.js';
import { changesFrom, type WatcherFlags, withWatcherFlags } from '../watcher-flags.js';
import { showRevised } from '../describe.js';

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
      const config = kindFlags.configFrom(flags, flags.kind ?? show(terminal.home, id).entry.kind);
      await showRevised(
        terminal,
        'Edited',
        await edit(terminal.home, id, {
          ...changesFrom(flags),
          config,
          kind: flags.kind,
          unset: flags.unset,
        }),
        flags.timezone,
      );
    },
  );
}
