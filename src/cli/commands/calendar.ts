import { type Cli, examples } from '../define.js';

export function defineCalendar(cli: Cli): void {
  const command = cli
    .command('calendar', 'print the dates, deadlines and open loops as iCalendar')
    .addHelpText('after', examples('calendar > ~/watchers.ics'));
  cli.handle(command, async (terminal) => {
    const { calendarItems } = await import('../../views/calendar.js');
    const { toICalendar } = await import('../../views/icalendar.js');
    const { home } = terminal;
    const items = calendarItems(home);
    if (terminal.json) await terminal.show(items, () => []);
    else await home.world.print(toICalendar(items, home.world.now()));
  });
}
