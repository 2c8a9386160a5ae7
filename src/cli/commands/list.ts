import { formatRelative } from '../../core/duration.js';
import type { View } from '../../core/reports.js';
import { timeIfValid } from '../../core/time.js';
import { fitsSearch, list, sortedByNextDue, type Listed } from '../../views/list.js';
import { pendingReminders } from '../../views/reminders.js';
import { examples, type Cli } from '../define.js';
import { problemsOf, statesOf } from '../describe.js';
import type { Row } from '../table.js';

function nextOf({ state, watching, fires_at: firesAt, next_check_at: nextCheck }: View, now: number): string {
  if (!watching) return state;
  const [fires = 0, checked = 0] = [firesAt, nextCheck].map(timeIfValid);
  if (fires > now) return `fires ${formatRelative(fires, now)}`;
  return checked <= now ? 'due' : formatRelative(checked, now);
}

function rowOf(listed: Listed, now: number): Row {
  const { id, name, view } = listed;
  const expiry = view.expires_at ? formatRelative(Date.parse(view.expires_at), now) : '';
  return {
    cells: [id, name, nextOf(view, now), expiry],
    notes: [...statesOf(listed, now), ...problemsOf(listed).map((text) => `! ${text}`)],
  };
}

export function defineList(cli: Cli): void {
  const command = cli
    .projectCommand(
      'list [words...]',
      'the active watchers and reminders, and any that is invalid or still owed',
    )
    .option('--all', 'ended ones too')
    .option('--loop <id>', "only this loop's")
    .addHelpText('after', examples('list', 'list invoice', 'list --all --json'));
  cli.handle<{ all?: boolean; loop?: string }>(command, async (terminal, words, flags) => {
    const listed = list(terminal.home, { ...flags, words: words.join(' ') });
    const now = terminal.home.world.now();
    await terminal.show(
      listed.map(({ entry }) => entry),
      async () => {
        const reminders = flags.loop
          ? []
          : pendingReminders(terminal.home).filter(
              ({ isLoop, id, title }) => isLoop && fitsSearch([id, title], words.join(' ')),
            );
        const reminderRows = reminders.map(({ id, title, at, repeat }) => ({
          cells: [id, title, `fires ${formatRelative(at, now)}`, ''],
          notes: repeat ? [`repeats ${repeat}`] : [],
        }));
        if (listed.length + reminders.length > 0)
          return (await import('../table.js')).table(
            ['ID', 'WHAT', 'NEXT', 'EXPIRES'],
            [...sortedByNextDue(listed).map((each) => rowOf(each, now)), ...reminderRows],
          );
        terminal.remark(
          `No ${flags.all ? '' : 'active '}watchers${words.length > 0 ? ' have those words' : ''}. See: watchers add --help`,
        );
        return [];
      },
    );
  });
}
