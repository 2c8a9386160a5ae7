import { codeOf, explain, Problem, UserError } from '../core/errors.js';
import { plain } from '../core/text.js';
import { openHome } from '../home/home.js';
import { attendJob } from '../runner/attend-job.js';
import { KEEP_OUTPUT, keepOutput } from '../services/detached-logs.js';
import { ATTEND_JOB } from '../services/jobs/job-files.js';
import { shownFlagOf } from './flag-name.js';
import { runProgram } from './program.js';
import type { Surroundings } from './terminal.js';

const EXIT_BROKEN_PIPE = 141;

/** Runs one command line, and turns any error into a message and an exit code. */
export async function run(args: string[], surroundings: Surroundings): Promise<number> {
  try {
    const [first, home, id = '', directory = ''] = args;
    if (first === ATTEND_JOB) await attendJob(openHome(surroundings.world, home), id, directory);
    else if (first === KEEP_OUTPUT) await keepOutput(openHome(surroundings.world, home), id);
    else return await runProgram(args, surroundings);
    return 0;
  } catch (error) {
    if (codeOf(error) === 'EPIPE') return EXIT_BROKEN_PIPE;
    const isExpected = error instanceof UserError || error instanceof Problem || codeOf(error) !== undefined;
    surroundings.world.remark(
      plain(
        `watchers: ${isExpected ? '' : 'unexpected error, please report it: '}${explain(error, (field, key) => key ?? shownFlagOf(field))}`,
      ),
    );
    return 2;
  }
}
