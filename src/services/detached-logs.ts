// A detached command outlives the sweep that started it, so its output and its failure are left in files.

import fs from 'node:fs';
import path from 'node:path';
import { DAY, HOUR } from '../core/duration.js';
import { digest } from '../core/ids.js';
import type { OpenProblem } from '../core/message.js';
import { isObject } from '../core/values.js';
import type { Home } from '../home/home.js';
import { heirOf } from '../home/worktrees.js';
import { readCache, readCacheValue } from '../system/cache-file.js';
import { PRIVATE_FILE } from '../system/disk.js';
import { packageFile } from '../system/paths.js';
import { identify, stateOfProcess, type ProcessIdentity } from '../system/process-identity.js';

/** A later success for the same project clears a failure. Without one, the failure is a problem for this long. */
const NAMED_FOR = DAY;

/** The first word of `main.cjs WORD HOME TABLE`, which keeps the output of a detached command. */
export const KEEP_OUTPUT = '--keep-output';

/** A command that hangs must not keep a project's news from everybody for ever. */
const LONGEST_TURN = HOUR;

const turnFile = ({ files }: Home, table: string, project: string) =>
  path.join(files.detached, `${digest(`${table}\n${project}`)}.turn`);

export function detachedFiles(home: Home, table: string, project?: string) {
  const name = path.join(home.files.detached, encodeURIComponent(table));
  const keeper = [process.execPath, packageFile('dist/main.cjs'), KEEP_OUTPUT, home.directory, table];
  async function onStart(pid: number) {
    const turn =
      project === undefined
        ? undefined
        : { process: await identify(pid).catch(() => undefined), at: home.world.now() };
    if (turn?.process)
      home.world.disk.replaceUnflushed(turnFile(home, table, project as string), JSON.stringify(turn));
  }
  return { log: `${name}.log`, failure: `${name}.${digest(project ?? '')}.failed`, keeper, onStart };
}

/** Whether a channel's command is still at work for a project. Two agents in one checkout would undo each other's work. */
export async function isAtWork(home: Home, channel: string, project: string | undefined): Promise<boolean> {
  if (project === undefined || !home.settings.channels.get(channel)?.detach) return false;
  const turn = readCache(turnFile(home, `channels.${channel}`, heirOf(home, project)));
  const isRecent = Math.abs(home.world.now() - Number(turn?.at)) < LONGEST_TURN;
  return (
    isRecent &&
    isObject(turn?.process) &&
    (await stateOfProcess(turn.process as unknown as ProcessIdentity)) === 'running'
  );
}

/** Appends standard input to a detached command's log. Whole lines are redacted, so that no secret is cut in two. */
export async function keepOutput(home: Home, table: string): Promise<void> {
  const { log } = detachedFiles(home, table);
  const { createInterface } = await import('node:readline');
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity }))
    fs.appendFileSync(log, `${home.secrets.redactOutput(line)}\n`, { mode: PRIVATE_FILE });
}

/** The start of the key of a channel's failure. A channel is not told of its own failure, which would wake the agent again. */
export const failureKeyOf = (channel: string) => `detached:${channel}:`;

export function detachedFailures(home: Home): OpenProblem[] {
  const { detached } = home.files;
  return [...home.settings.channels].flatMap(([name, channel]) => {
    if (!channel?.detach || !fs.existsSync(detached)) return [];
    const { log } = detachedFiles(home, `channels.${name}`);
    return fs.readdirSync(detached).flatMap((each) => {
      const file = path.join(detached, each);
      const isOwn = file.replace(/\w+\.failed$/, 'log') === log && file !== log;
      const at = isOwn ? fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs : undefined;
      if (at === undefined || home.world.now() - at > NAMED_FOR) return [];
      return {
        key: failureKeyOf(name) + each,
        category: 'channel',
        detail: `The command of the channel ${name} exited ${Number(readCacheValue(file))} the last time. Its output is in ${log}`,
        fix: 'It is not started again for that message. See what is left to do: watchers today',
      };
    });
  });
}
