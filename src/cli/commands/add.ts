import { addJob } from '../../actions/add-job.js';
import { perform } from '../../actions/perform.js';
import { UserError } from '../../core/errors.js';
import { parseJson } from '../../core/json.js';
import { MAX_REGISTRY_BYTES } from '../../core/limits.js';
import type { Stored } from '../../core/reports.js';
import { quoted } from '../../core/text.js';
import { withoutUndefined } from '../../core/values.js';
import { waitDuration } from '../../runner/wait.js';
import { readInput } from '../../system/read-text.js';
import { addHelp } from '../add-help.js';
import { kindAskedBy, showSuggestions } from '../bare-url.js';
import type { Cli } from '../define.js';
import { remarksOnStored, storedLines } from '../describe.js';
import { typedValues } from '../field-flags.js';
import { KindFlags } from '../kind-flags.js';
import { requireDashes, requireOurNames } from '../missing-dashes.js';
import { kindMeantBy, kindOfTarget, readOperands } from '../short-forms.js';
import type { Terminal } from '../terminal.js';
import { runWait, withWaitFlags, type WaitFlags } from '../waiting.js';
import { changesFrom, withWatcherFlags, type WatcherFlags } from '../watcher-flags.js';

type AddFlags = WatcherFlags & WaitFlags & { from?: string; wait?: boolean };

const FLAGS_WITH_FROM = [
  'from',
  'project',
  'home',
  'json',
  'check',
  'wait',
  'follow',
  'timeout',
  'keep',
  'exitStatus',
  'all',
];

/**
 * Warns of a glob with no wildcard. A shell expands an unquoted pattern, and a single match leaves no other
 * sign of that.
 */
function globWarnings(flags: AddFlags): string[] {
  return (typedValues(flags, 'glob') ?? [])
    .filter((pattern) => !/[*?[{(]/.test(pattern))
    .map(
      (pattern) =>
        `--glob ${quoted(pattern)} has no wildcard, so only that file is watched. If your shell filled it in, put quotes around it: watchers edit ID --glob "PATTERN"`,
    );
}

async function addFromFile(
  { home }: Terminal,
  source: string,
  operands: string[],
  flags: AddFlags,
): Promise<{ stored: Stored[]; isList: boolean }> {
  if (operands.length > 0 || Object.keys(flags).some((name) => !FLAGS_WITH_FROM.includes(name))) {
    throw new UserError('--from takes all of a watcher from the JSON. Leave out the kind and its flags.');
  }
  const { name, text } = await readInput(source, MAX_REGISTRY_BYTES);
  const value = parseJson(text, name);
  return {
    stored: await perform(home, 'addEntries', {
      entries: Array.isArray(value) ? value : [value],
      check: flags.check,
    }),
    isList: Array.isArray(value),
  };
}

function addFromOperands(
  { home }: Terminal,
  operands: string[],
  flags: AddFlags,
  kindFlags: KindFlags,
): Promise<Stored> {
  if (operands.length === 0)
    throw new UserError('Say what to watch: watchers add KIND TARGET --then TEXT. See: watchers add --help');
  const { job, ...asked } = readOperands(operands);
  const { cwd, ...others } = flags;
  const request = {
    ...asked,
    ...withoutUndefined(changesFrom(flags)),
    config: {
      ...asked.config,
      ...kindFlags.configFrom(job ? others : flags, kindMeantBy(asked.kind) ?? asked.kind),
    },
    wait: flags.wait,
  };
  return job
    ? addJob(
        home,
        { ...request, ...job, cwd: (cwd as string[] | undefined)?.at(-1) },
        { needsAllowlist: false },
      )
    : perform(home, 'add', { watcher: request });
}

export function defineAdd(cli: Cli): void {
  const command = withWatcherFlags(cli.command('add [kind] [target...]', 'register a watcher'))
    .option('--from <file>', 'read one entry or an array as JSON; - is standard input')
    .option('--wait', 'and wait for it, as `wait` does');
  withWaitFlags(command).addHelpText('after', () => addHelp(command.args[0] ?? ''));
  const kindFlags = new KindFlags(command, (words) => words.map(kindMeantBy).find(Boolean));

  cli.program.hook('preSubcommand', (program, chosen) => {
    const { home } = program.opts<{ home?: string }>();
    if (chosen !== command) return;
    for (const require of [requireDashes, requireOurNames])
      require(command, program.args.slice(1), home === undefined ? [] : ['--home', home]);
  });

  cli.handle<AddFlags>(command, async (terminal, operands, flags) => {
    if (!flags.wait && (flags.follow || flags.timeout !== undefined))
      throw new UserError("--follow and --timeout go with --wait. For a watcher's life, use --expires.");
    if (!flags.wait && (flags.keep || flags.exitStatus || flags.all))
      throw new UserError('--keep, --exit-status and --all go with --wait. Add that.');
    // A mistyped timeout is refused here, before anything is added.
    waitDuration('timeout', flags.timeout);
    const [first = ''] = operands;
    if (operands.length === 1 && flags.from === undefined && kindOfTarget(first) === 'http') {
      const kind = kindAskedBy(flags);
      if (!kind) return showSuggestions(terminal, first, changesFrom(flags).escalate);
      operands.unshift(kind);
    }
    const { stored, isList } =
      flags.from === undefined
        ? { stored: [await addFromOperands(terminal, operands, flags, kindFlags)], isList: false }
        : await addFromFile(terminal, flags.from, operands, flags);
    const lines = () =>
      stored.flatMap((each) =>
        storedLines(each.created ? 'Added' : 'Already watching', each.entry, terminal.home, flags.timezone),
      );
    const entries = stored.map(({ entry }) => entry);
    if (flags.wait) terminal.remark(lines().join('\n'));
    else await terminal.show(isList ? entries : entries[0], lines);
    remarksOnStored(terminal, stored, { waiting: flags.wait });
    terminal.warn(globWarnings(flags));
    return flags.wait
      ? runWait(
          terminal,
          entries.map(({ id }) => id),
          { ...flags, every: undefined },
        )
      : 0;
  });
}
