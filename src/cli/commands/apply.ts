import { perform } from '../../actions/perform.js';
import type { Applied, AppliedChange } from '../../core/reports.js';
import type { ApplyOptions } from '../../core/requests.js';
import { oneLine } from '../../core/text.js';
import { examples, type Cli } from '../define.js';
import { remarksOnStored } from '../describe.js';

const VERBS: Partial<Record<AppliedChange['action'], [done: string, planned: string]>> = {
  added: ['Added', 'Would add'],
  edited: ['Edited', 'Would edit'],
  taken_over: ['Took over', 'Would take over'],
  renewed: ['Renewed', 'Would renew'],
  cancelled: ['Cancelled', 'Would cancel'],
};

function linesOf({ watchers, dry_run: dryRun }: Applied): string[] {
  const lines = watchers.flatMap(({ action, key, id, title, changed, status, not_renewed: why }) => {
    const named = `${key}${id && id !== key ? ` (${id})` : ''}${title ? `: ${title}` : ''}`;
    const verb = action === 'ended' ? `Stays ${status}` : VERBS[action]?.[Number(dryRun)];
    return [
      verb && oneLine(`${verb} ${named}${changed.length > 0 ? `; changed ${changed.join(', ')}` : ''}`),
      why && oneLine(`Not renewed ${key}: ${why}`),
    ].filter((line) => typeof line === 'string');
  });
  const unchanged = watchers.filter(({ action }) => action === 'unchanged').length;
  const hasEnded = watchers.some(({ action, not_renewed: why }) => action === 'ended' && !why);
  return [
    ...lines,
    ...(unchanged > 0 || lines.length === 0 ? [`${unchanged} unchanged.`] : []),
    ...(hasEnded ? ['To watch again for what has ended, add --renew.'] : []),
  ];
}

export function defineApply(cli: Cli): void {
  const command = cli
    .projectCommand('apply <file>', 'make the watchers agree with a TOML file')
    .option('--dry-run', 'only print what would be done')
    .option('--renew', "also renew the file's watchers, those that have ended too")
    .option('--allow-empty', 'let a file with no watchers cancel all that it holds')
    .option('--no-check', 'skip the first looks')
    .addHelpText('after', examples('apply watchers.toml --dry-run', 'apply watchers.toml --renew'));
  cli.handle<ApplyOptions>(command, async (terminal, [file = ''], flags) => {
    const applied = await perform(terminal.home, 'apply', { ...flags, file });
    await terminal.show(applied, () => linesOf(applied));
    const looks = applied.watchers.flatMap(({ first_look }) =>
      first_look ? { first_look, warnings: [] } : [],
    );
    remarksOnStored(terminal, looks);
    terminal.warn(applied.warnings);
  });
}
