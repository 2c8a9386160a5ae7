import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { SECOND } from '../core/duration.js';
import { UserError } from '../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../core/limits.js';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { signalGroup } from '../system/child.js';
import { packageFile } from '../system/paths.js';
import { directoriesOf, findProgram } from '../system/programs.js';
import { readInput } from '../system/read-text.js';
import { after } from '../system/timers.js';
import type { World } from '../system/world.js';

/** How long `EMIT` may take. `MAX_WAIT` no longer counts once the recipe has woken. */
const TIME_TO_EMIT = 60 * SECOND;

export function shippedRecipes(): string[] {
  return fs
    .readdirSync(packageFile('recipes'))
    .flatMap((file) => (file.endsWith('.sh') ? [file.slice(0, -3)] : []));
}

async function recipeText(recipe: string): Promise<string> {
  const isFile = recipe === '-' || fs.existsSync(recipe);
  const name = path.basename(recipe).replace(/(\.recipe)?\.sh$/, '');
  if (!isFile && !shippedRecipes().includes(name))
    throw new UserError(
      `${quoted(recipe)} is neither a file nor a shipped recipe. ${suggest(name, shippedRecipes())}`,
    );
  const { text } = await readInput(isFile ? recipe : packageFile(`recipes/${name}.sh`), MAX_SETTINGS_BYTES);
  return text.replaceAll('\r\n', '\n');
}

/**
 * Runs the loop in `recipes/lib/runner.bash`, which reports each stage as a line on descriptor 3. The clock is
 * kept here, so that a FETCH that hangs still times out. Resolves to the one outcome to print; undefined if aborted.
 */
function supervise(
  bash: string,
  args: string[],
  scratch: string,
  world: World,
  signal: AbortSignal,
): Promise<string | undefined> {
  const child = spawn(bash, [packageFile('recipes/lib/runner.bash'), ...args], {
    env: { ...world.env, WATCHERS_SCRATCH: scratch },
    detached: true,
    stdio: ['ignore', 2, 2, 'pipe'],
  });
  const payload = () => fs.readFileSync(path.join(scratch, 'payload'), 'utf8').replace(/[^\n]$/, '$&\n');
  let cancelTimer = () => {};
  let unread = '';
  return new Promise<string | undefined>((resolve, reject) => {
    const startTimer = (time: number, outcome: () => string) => {
      cancelTimer();
      cancelTimer = after(time, () => resolve(outcome()));
    };
    const reports = child.stdio[3] as Readable;
    reports.setEncoding('utf8').on('data', (text: string) => {
      const lines = (unread + text).split('\n');
      unread = lines.pop() ?? '';
      for (const [stage, detail = ''] of lines.map((line) => line.split(/ (.*)/))) {
        if (stage === 'started') startTimer(Number(detail) * SECOND, () => `TIMEOUT after ${detail}s\n`);
        else if (stage === 'woke') startTimer(TIME_TO_EMIT, payload);
        else if (stage === 'emitted') resolve(payload());
        else if (stage === 'failed') resolve('FETCH_FAILED\n');
        else reject(new UserError(`The recipe ${detail}`));
      }
    });
    signal.addEventListener('abort', () => resolve(undefined));
    if (signal.aborted) resolve(undefined);
    child.on('error', reject);
    child.on('exit', () =>
      setTimeout(() => reject(new UserError('The recipe ended before it had an outcome; see above.')), 100),
    );
  }).finally(() => {
    cancelTimer();
    if (child.pid !== undefined) signalGroup(child.pid, 'SIGKILL');
  });
}

export async function runRecipe(
  world: World,
  recipe: string,
  args: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const bash = findProgram('bash', directoriesOf(`${world.env.PATH ?? ''}:/bin:/usr/bin`));
  if (!bash) throw new UserError('Recipes need bash, which is not installed.');
  const text = await recipeText(recipe);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-recipe-'));
  try {
    fs.writeFileSync(path.join(scratch, 'recipe'), text);
    return await supervise(bash, args, scratch, world, signal);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
