import { MIB } from '../../core/limits.js';
import type { StatusReport } from '../../core/reports.js';
import { count, oneLine } from '../../core/text.js';
import { groupBy } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { status } from '../../views/status.js';
import { examples, type Cli } from '../define.js';
import { when, whyWaiting } from '../describe.js';

const MOST_LISTED = 5;

function statusLines(report: StatusReport, home: Home): string[] {
  const { failing, owed, problems } = report;
  const waiting = Array.from(
    groupBy(owed, ({ to, why }) => `${to}: ${why}`).values(),
    (alike) =>
      `  ${count(alike.length, 'message')} to ${whyWaiting(alike.find(({ error }) => error) ?? alike[0])}`,
  );
  return [
    report.healthy
      ? report.paused_until
        ? 'Working, but paused.'
        : 'Working.'
      : 'NOT working as it should:',
    ...problems.map((problem) => `  ! ${problem}`),
    `Home        ${report.home}`,
    `State       ${report.state_bytes < MIB ? `${Math.ceil(report.state_bytes / 1024)} KiB` : `${(report.state_bytes / MIB).toFixed(1)} MiB`}`,
    ...(report.live ? ['Live        running'] : []),
    `Last sweep  ${report.last_sweep_at ? when(report.last_sweep_at, home) : 'never'}`,
    ...(report.first_sweep_at
      ? [`${report.last_sweep_at ? 'Next sweep ' : 'First sweep'} ${when(report.first_sweep_at, home)}`]
      : []),
    ...(report.paused_until
      ? [`Paused      until ${when(report.paused_until, home)}; only urgent messages are sent`]
      : []),
    ...(report.muted ?? []).map(
      ({ what, until }) => `Muted       ${oneLine(what)}, until ${when(until, home)}`,
    ),
    `Channels    ${report.channels.join(', ') || 'none'}`,
    `Watchers    ${report.active} active, ${failing.length} failing`,
    ...failing
      .slice(0, MOST_LISTED)
      .map(({ id, title, error }) => `  ${oneLine(`${id} ${title}: ${error}`)}`),
    ...(failing.length > MOST_LISTED
      ? [`  …and ${failing.length - MOST_LISTED} more. See: watchers list`]
      : []),
    `Owed        ${owed.length === 0 ? 'nothing' : 'see: watchers inbox'}`,
    ...waiting,
    ...(report.notices ?? []).map((notice) => `Notice      to ${whyWaiting(notice)}`),
  ];
}

export function defineStatus(cli: Cli): void {
  const command = cli
    .command('status', 'is it working? Exits 1 if not')
    .addHelpText('after', examples('status'));
  cli.handle(command, async (terminal) => {
    const report = await status(terminal.home);
    await terminal.show(report, () => statusLines(report, terminal.home));
    return report.healthy ? 0 : 1;
  });
}
