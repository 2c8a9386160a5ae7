import { forProject } from '../home/project.js';
import type { Command } from 'commander';
import { openHome } from '../home/home.js';
import { withReadyLines } from './ready-lines.js';
import { type Surroundings, Terminal } from './terminal.js';

export interface CommonFlags {
  home?: string;
  json?: boolean;
  /** The project is a list in commands where `--project` is one of a watcher's options. */
  project?: string | string[];
}

/** A command's handler, which returns the exit code, or nothing for 0. */
type Handler<Flags> = (terminal: Terminal, operands: string[], flags: Flags) => Promise<number | void>;

export function withHome(command: Command): Command {
  return command.option('--home <dir>', 'where the files are; default: $WATCHERS_HOME, else ~/.watchers');
}

export function withProject(command: Command): Command {
  return command.option(
    '--project <name>',
    'only this project; . is this repository; default: $WATCHERS_PROJECT',
  );
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  watchers ${line}`).join('\n')}`;
}

/** Gives a command the examples, and each of its subcommands those that are its own. */
export function shareExamples(parent: Command, ...lines: string[]): void {
  parent.addHelpText('after', examples(...lines));
  for (const command of parent.commands)
    command.addHelpText('after', examples(...lines.filter((line) => line.split(' ')[1] === command.name())));
}

const TAKES_A_LIST = /^--(notify|unset|folders|not-yet-codes|lead|without|ignore|noise)$/;

/** Returns a list that fills during parsing with the single-value flags that were given different values. */
function repeatedFlags(command: Command): string[] {
  const repeated: string[] = [];
  const first = new Map<string, string>();
  for (const { long = '', required } of command.options) {
    if (!required || TAKES_A_LIST.test(long)) continue;
    const flag = long === '--escalate' ? '--then' : long;
    command.on(`option:${long.slice(2)}`, (value: string) => {
      if ((first.get(flag) ?? value) !== value && !repeated.includes(flag)) repeated.push(flag);
      first.set(flag, value);
    });
  }
  return repeated;
}

/** Holds the program while its commands are being defined, and then the exit code of the command that ran. */
export class Cli {
  exitCode = 0;

  constructor(
    readonly program: Command,
    readonly surroundings: Surroundings,
  ) {}

  /** Defines a command that prints data. `usage` is the command's name and operands. */
  command(usage: string, summary: string, parent = this.program): Command {
    return withHome(parent.command(usage).description(summary)).option('--json', 'print JSON');
  }

  /** Defines a command that can be limited to one project. */
  projectCommand(usage: string, summary: string, parent = this.program): Command {
    return withProject(this.command(usage, summary, parent));
  }

  /**
   * Returns a command's flags. A flag typed before the command's name counts too, unless it is repeated after
   * the name.
   */
  flagsOf<Flags>(command: Command): Flags & CommonFlags {
    return { ...command.optsWithGlobals(), ...command.opts() } as Flags & CommonFlags;
  }

  /**
   * Sets a command's handler. Errors in config.toml make the command exit 2, unless `changes` is set: then exit
   * code 0 must mean that the change was made.
   */
  handle<Flags>(command: Command, handler: Handler<Flags & CommonFlags>, { changes = false } = {}): void {
    const repeated = repeatedFlags(command);
    command.action(async () => {
      const flags = this.flagsOf<Flags>(command);
      const { world, interruptions } = this.surroundings;
      const whole = { ...openHome(world, flags.home), caller: { source: 'command' } };
      const hasProjects = command.options.some(({ long }) => long === '--project');
      const home = hasProjects ? forProject(whole, [flags.project].flat().at(-1)) : whole;
      const terminal = new Terminal(home, flags.json ?? false, interruptions);
      terminal.warn(
        repeated.map((flag) => `${flag} was given more than once, and only the last counts. Give it once.`),
      );
      const code = await handler(terminal, command.args, flags).catch((error: unknown) => {
        const { home: typedHome } = this.program.opts<CommonFlags>();
        throw withReadyLines(error, [...this.program.args, ...(typedHome ? ['--home', typedHome] : [])]);
      });
      this.exitCode = code ?? 0;
      const { problems } = home.settings;
      for (const problem of problems) terminal.remark(`${home.files.config}: ${problem}`);
      if (problems.length > 0 && !changes) this.exitCode = 2;
    });
  }
}
