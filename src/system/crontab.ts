import { UserError } from '../core/errors.js';
import { describeEnd, lastLineSuffix, runChild } from './child.js';
import type { Environment } from './environment.js';
import { directoriesOf, findProgram } from './programs.js';

async function crontab(env: Environment, argument: string, input?: Buffer) {
  const program = findProgram('crontab', directoriesOf(env.PATH ?? '/usr/bin:/bin'));
  if (!program)
    throw new UserError(
      'There is no crontab program, and no other scheduler runs. Install cron, or keep `watchers live` running.',
    );
  const result = await runChild([program, argument], {
    env: { ...env, LC_ALL: 'C' },
    input,
    signal: AbortSignal.timeout(60_000),
  });
  const failure =
    result.code === 0 && !result.overflowed.stdout
      ? undefined
      : `crontab ${argument} ${describeEnd(result)}${lastLineSuffix(result.stderr, String)}`;
  return { output: result.stdout, failure };
}

/** Reads the user's crontab as Latin-1, so that lines in any encoding are written back unchanged. */
export async function readCrontab(env: Environment): Promise<string[]> {
  const { output, failure } = await crontab(env, '-l');
  // If any other failure were taken for an empty crontab, the user's crontab would be overwritten.
  if (failure && !/no crontab|no such file/i.test(failure))
    throw new UserError(`${failure}. Nothing was changed.`);
  return failure || output.length === 0 ? [] : output.toString('latin1').replace(/\n$/, '').split('\n');
}

export async function writeCrontab(env: Environment, lines: readonly string[]): Promise<void> {
  const { failure } = await crontab(
    env,
    '-',
    Buffer.from(lines.map((line) => `${line}\n`).join(''), 'latin1'),
  );
  if (failure) throw new UserError(failure);
}

/** The variables that a crontab sets for the lines after it. */
export function variablesIn(lines: readonly string[]): Environment {
  const pairs = lines.flatMap((line) => {
    const [, name, value = ''] =
      /^\s*(\w+)\s*=\s*(.*?)\s*$/.exec(Buffer.from(line, 'latin1').toString()) ?? [];
    return name ? [[name, value.replace(/^(["'])(.*)\1$/, '$2')]] : [];
  });
  return Object.fromEntries(pairs) as Environment;
}
