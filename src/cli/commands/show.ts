import { formatDuration, MINUTE } from '../../core/duration.js';
import { formatJson } from '../../core/json.js';
import { OPTIONS, storedValue, type NamedOption } from '../../core/options.js';
import { oneLine } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { shareText } from '../../core/uptime.js';
import { isObject, type JsonObject } from '../../core/values.js';
import type { Entry } from '../../core/watcher.js';
import { formatLocal } from '../../core/zone.js';
import { commandFor, type Home } from '../../home/home.js';
import { shownConfig } from '../../kinds/configs.js';
import { kindOf } from '../../kinds/table.js';
import { maskedConfig } from '../../secrets/configs.js';
import { showNamed, type Listed } from '../../views/list.js';
import { examples, type Cli } from '../define.js';
import { loopLines, problemsOf, statesOf, when } from '../describe.js';

type Row = [label: string, value: unknown];

const withoutSecrets = (config: JsonObject) => shownConfig(maskedConfig(config));

function optionRow(entry: Entry, option: NamedOption, home: Home): Row {
  const label = option.label || option.name.replaceAll('_', ' ');
  const value = storedValue(entry, option);
  if (option.inMinutes) return [label, Number(value) > 0 && formatDuration(Number(value) * MINUTE)];
  return [label, option.form === 'time' && value ? when(value as string, home) : value];
}

const READINGS_SHOWN = 10;

function readingLines({ readings }: Listed, { settings }: Home): string[] {
  if (readings.length === 0) return [];
  const shown = readings.slice(-READINGS_SHOWN);
  const earlier = readings.length - shown.length;
  return [
    `  ${'changes'.padEnd(16)} ${earlier > 0 ? `the last ${shown.length}; --json has ${earlier} more` : ''}`.trimEnd(),
    ...shown.map(({ at, value, unit }) =>
      `    ${formatLocal(Date.parse(at), settings.timezone)}  ${value} ${oneLine(unit ?? '')}`.trimEnd(),
    ),
  ];
}

function detailsOf(listed: Listed, home: Home): string[] {
  const { id, entry, view } = listed;
  const nextLook = timeIfValid(view.next_check_at);
  const config = isObject(entry.config) ? entry.config : {};
  const checks: Row[] = [
    ['last check', entry.last_checked_at && when(entry.last_checked_at, home)],
    ['next check', nextLook && (nextLook <= home.world.now() ? 'at the next sweep' : when(nextLook, home))],
  ];
  const rows: Row[] = [
    ['status', view.watching ? entry.status : view.state],
    ...statesOf({ ...listed, view: { ...view, maybes: [] } }, home.world.now()).map((text): Row => [
      'now',
      text,
    ]),
    ['kind', entry.kind],
    ...Object.entries(withoutSecrets(config)).map(([key, value]): Row => [
      `  ${key}`,
      kindOf(entry)?.fields[key]?.form === 'time' ? when(value as string, home) : value,
    ]),
    ...OPTIONS.filter(({ label }) => label !== false).flatMap((option) => [
      ...(option.name === 'expires' ? checks : []),
      optionRow(entry, option, home),
    ]),
    ['last read', listed.seen],
    ['good answers', listed.service && shareText(listed.service)],
    ...(listed.service?.outages ?? []).map(({ from, to }): Row => [
      'outage',
      `${formatLocal(Date.parse(from), home.settings.timezone)}, ${to ? `for ${formatDuration(Date.parse(to) - Date.parse(from))}` : 'and still'}`,
    ]),
    ...view.maybes.map(({ id: maybe, at, seen, why }): Row => [
      'maybe',
      `${maybe}, ${when(at, home)}: ${oneLine(seen)} (${why})`,
    ]),
    [
      'minor changes',
      listed.minorChanges > 0 && `${listed.minorChanges}. See: ${commandFor(home, 'diff', id, '--all')}`,
    ],
    ['near miss', entry.last_near_miss],
    ...problemsOf(listed).map((text): [string, string] => ['problem', text]),
  ];
  const shown = rows
    .filter(([, value]) => value || value === 0)
    .map(
      ([name, value]) => `  ${name.padEnd(16)} ${typeof value === 'string' ? value : formatJson(value, 0)}`,
    );
  return [`${id}: ${oneLine(listed.name)}`, ...shown, ...readingLines(listed, home)];
}

export function defineShow(cli: Cli): void {
  cli.handle(
    cli
      .projectCommand('show <id>', 'one watcher or loop in full')
      .addHelpText('after', examples('show w-7c1ea')),
    async (terminal, [id = '']) => {
      const listed = showNamed(terminal.home, id);
      if ('loop' in listed) return terminal.show(listed.loop, () => loopLines(listed.loop, terminal.home));
      const { entry, readings, minorChanges, service } = listed;
      const more = {
        service,
        ...(readings.length > 0 && { readings }),
        ...(minorChanges > 0 && { minor_changes: minorChanges }),
      };
      await terminal.show({ ...more, ...entry }, () => detailsOf(listed, terminal.home));
    },
  );
}
