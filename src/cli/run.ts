import { codeOf, explain, Problem, UserError } from '../core/errors.js';
import { plain } from '../core/text.js';
import { ATTEND_JOB } from '../services/jobs/job-files.js';
import { openHome } from '../store/home.js';
import { flagOf } from './flag-name.js';
import { plainSweepFlags, runSweep } from './sweep.js';
import type { Surroundings } from './terminal.js';

const EXIT_BROKEN_PIPE = 141;

/** Runs one command line, and turns whatever goes wrong into a message and an exit code. */
export async function run(args: string[], surroundings: Surroundings): Promise<number> {
  try {
    // Cron runs this 96 times a day, and has no use for the rest of the command line's code.
    const sweepFlags = plainSweepFlags(args);
    if (sweepFlags) return await runSweep(surroundings.world, sweepFlags);
    const [first, home, id = ''] = args;
    if (first === ATTEND_JOB) {
      await (
        await import('../operations/wait/attend-job.js')
      ).attendJob(openHome(surroundings.world, home), id);
      return 0;
    }
    return await (await import('./program.js')).runProgram(args, surroundings);
  } catch (error) {
    if (codeOf(error) === 'EPIPE') return EXIT_BROKEN_PIPE;
    const isExpected = error instanceof UserError || error instanceof Problem || codeOf(error) !== undefined;
    surroundings.world.remark(
      plain(`watchers: ${isExpected ? '' : 'unexpected error, please report it: '}${explain(error, flagOf)}`),
    );
    return 2;
  }
}
