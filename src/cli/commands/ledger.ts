import { perform } from '../../actions/perform.js';
import type { LoopReport } from '../../core/reports.js';
import type { LoopChanges } from '../../core/requests.js';
import { cut } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { formatDistance } from '../../core/zone.js';
import { listLoops, showLoop } from '../../views/loops.js';
import { shareExamples, withHome, type Cli } from '../define.js';
import { loopLines, scheduleOf } from '../describe.js';
import { collect } from '../field-flags.js';
import type { Row } from '../table.js';

function rowOf(loop: LoopReport, now: number, zone: string): Row {
  const { id, title, owner, status, overdue, watched, watchers, notes } = loop;
  const due = timeIfValid(loop.due);
  const dueText =
    due === undefined ? '' : `${overdue ? 'OVERDUE ' : ''}${formatDistance(due, now, loop.due_zone ?? zone)}`;
  const watching = watchers
    .filter((entry) => entry.status === 'active')
    .map((entry) => `watched by ${entry.id}: ${entry.title}${entry.last_error ? ' (failing)' : ''}`);
  const schedule = scheduleOf(loop).map((row) => row.join(' '));
  const unwatched = schedule.length > 0 || loop.reminder ? [] : ['! nothing is watching this'];
  const lastNote = notes.slice(-1).map(({ text }) => `last note: ${cut(text, 120)}`);
  return {
    cells: [id, title, cut(owner ?? '', 16), status === 'open' ? dueText : status],
    notes: status === 'open' ? [...schedule, ...(watched ? watching : unwatched), ...lastNote] : [],
  };
}

export function defineLedger(cli: Cli): void {
  const ledger = withHome(cli.program.command('ledger').description('the promises that are still open'));
  const withFields = (usage: string, summary: string) =>
    cli
      .projectCommand(usage, summary, ledger)
      .option('--owner <name>', 'who owes it')
      .option('--due <when>', 'by when; a bare date means its end, and "none" removes it')
      .option('--lead <days>', 'notices at 09:00 this long before it, such as 90d,30d', collect)
      .option('--repeat <how>', 'such as monthly, "every monday" or "3 months after done", or none')
      .option('--notify <channels>', 'these channels, not the default ones', collect)
      .option('--urgent', 'even in quiet hours or a pause')
      .option('--nag <duration>', 'repeat a notice this often, until it is acknowledged, or none')
      .option('--timezone <zone>', 'the zone of the time typed here');

  cli.handle<LoopChanges>(withFields('add <title>', 'open a loop'), async (terminal, [title = ''], flags) => {
    const loop = await perform(terminal.home, 'addLoop', { ...flags, title });
    await terminal.show(loop, () => loopLines(loop, terminal.home, flags.timezone));
  });

  const listCommand = cli
    .projectCommand('list', 'the open loops, overdue first, with what watches each', ledger)
    .option('--all', 'closed ones too');
  cli.handle<{ all?: boolean }>(listCommand, async (terminal, _operands, flags) => {
    const loops = listLoops(terminal.home, flags);
    await terminal.show(loops, async () => {
      if (loops.length > 0)
        return (await import('../table.js')).table(
          ['ID', 'WHAT', 'OWNER', 'DUE'],
          loops.map((loop) => rowOf(loop, terminal.home.world.now(), terminal.home.settings.timezone)),
        );
      terminal.remark('No open loops. See: watchers ledger --help');
      return [];
    });
  });

  cli.handle(
    cli.projectCommand('show <id>', 'one loop, with its notes and watchers', ledger),
    async (terminal, [id = '']) => {
      const loop = showLoop(terminal.home, id);
      await terminal.show(loop, () => loopLines(loop, terminal.home));
    },
  );

  const updateCommand = withFields('update <id>', 'change a loop; closing it cancels its watchers')
    .option('--status <status>', 'open, completed or cancelled')
    .option('--occurrence <date>', 'which date of a repeating loop is completed; makes a retry safe')
    .option('--note <text>', 'add a note')
    .option('--title <text>', 'what is owed');
  cli.handle<LoopChanges>(updateCommand, async (terminal, [id = ''], flags) => {
    const loop = await perform(terminal.home, 'updateLoop', { ...flags, name: id });
    const { completed } = loop;
    const said =
      completed === undefined
        ? []
        : [completed ? `Completed for ${completed}.` : 'That date was completed already.'];
    const ended = loop.cancelled.map((watcher) => `Cancelled ${watcher}, which was watching for it.`);
    await terminal.show(loop, () => [...said, ...ended, ...loopLines(loop, terminal.home, flags.timezone)]);
  });
  shareExamples(
    ledger,
    'ledger add "Roofer\'s quote" --owner roofer --due friday',
    'ledger add Passport --due 2031-05-01 --lead 90d,30d',
    'ledger add "VAT return" --due 2027-01-31 --repeat "3 months" --lead 7d',
    'ledger list',
    'ledger show Passport',
    'ledger update l-4hq2m --status completed',
  );
}
