import { SECOND } from '../core/duration.js';
import { Problem } from '../core/errors.js';
import { field, required } from '../core/fields.js';
import { heirOf } from '../home/worktrees.js';
import { detachedFiles } from '../services/detached-logs.js';
import { describeEnd, lastLineSuffix, runChild, scriptWords } from '../system/child.js';
import { startDetached } from '../system/detach.js';
import { expandTilde } from '../system/paths.js';
import { findProgram } from '../system/programs.js';
import { defineChannel } from './channel.js';

const TIME_TO_REFUSE = 2 * SECOND;

export const command = defineChannel({
  isForPrograms: true,
  fields: {
    command: required(field.script('Gets the message as JSON on standard input; exit 0 means taken')),
    detach: field.flag('Start the command and let it run; an exit other than 0 within 2s is a refusal'),
  },
  open: (config, home, table) => ({
    async send({ message }, _recipient, signal) {
      const env = {
        ...home.childEnv(),
        WATCHERS_ID: message.id,
        WATCHERS_TYPE: message.type,
        WATCHERS_SUBJECT: message.subject,
        WATCHERS_TEXT: message.text.slice(0, 30_000),
      };
      const project = message.project && heirOf(home, message.project);
      const words = scriptWords(config.command);
      // The command always runs in the home, because an entry must not choose where a program runs.
      const options = { env, cwd: home.directory, input: `${JSON.stringify(message)}\n` };
      const result = config.detach
        ? await startDetached(
            words,
            {
              ...options,
              signal,
              env: { ...env, WATCHERS_PROJECT: project?.replaceAll('\0', '') ?? '' },
            },
            detachedFiles(home, table, project),
            TIME_TO_REFUSE,
          )
        : await runChild(words, { ...options, signal });
      if (!result || result.code === 0) return 'taken';
      const error = `${table}.command ${describeEnd(result)}${lastLineSuffix(result.stderr, home.secrets.redactOutput)}`;
      return {
        error,
        in_doubt: result.code === null,
        wide: (result.code === null && signal.aborted) || result.code === 126 || result.code === 127,
      };
    },
    async verify(signal) {
      const [program = ''] =
        typeof config.command === 'string' ? config.command.trim().split(/\s/, 1) : config.command;
      // A line that starts with a quote, a variable or a bracket is left for the shell to judge.
      if (typeof config.command === 'string' && !/^[\w./~-]+$/.test(program)) return;
      const name = expandTilde(program, home.world.env);
      if (findProgram(name.includes('/') ? home.resolve(name) : name, home.path)) return;
      const builtin = await runChild(['/bin/sh', '-c', 'command -v "$0"', name], {
        env: home.childEnv(),
        signal,
      });
      if (builtin.code !== 0 || name.includes('/')) {
        throw new Problem(
          'program',
          `${table}.command: ${program} is not found or not executable`,
          'Give its absolute path, or add its directory to `path` in config.toml.',
        );
      }
    },
  }),
});
