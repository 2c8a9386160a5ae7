import fs from 'node:fs';
import path from 'node:path';
import { MINUTE, SECOND } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import type { Home } from '../../home/home.js';
import { userDirectory } from '../../system/paths.js';
import { readText } from '../../system/read-text.js';
import { sleep, steadyNow } from '../../system/timers.js';
import {
  control,
  listing,
  mustControl,
  secondsUntilStuck,
  throughShell,
  wordsFor,
  writeAll,
  type Scheduled,
  type Scheduler,
} from './scheduler.js';

const labelOf = (home: Home, job: Scheduled) => `local.watchers.${digest(home.directory)}.${job}`;
const fileOf = (home: Home, job: Scheduled) =>
  path.join(userDirectory(home.world.env), 'Library/LaunchAgents', `${labelOf(home, job)}.plist`);
const domain = () => `gui/${process.getuid?.()}`;

const escaped = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const unescaped = (text: string) =>
  text.replace(/&#(\d+);/g, (_all, code: string) => String.fromCharCode(Number(code)));

/**
 * Kills the job after `$1` seconds, since launchd has no time limit and starts no sweep beside a stuck one. A timer in the
 * sweep would be stuck with the sweep. The short sleeps let this shell end soon after the job, before the pid is used again.
 */
const WITH_TIME_LIMIT =
  '(left=$1; while kill -0 $$; do [ $left -gt 0 ] || { kill -9 $$; break; }; sleep 2; left=$((left - 2)); done) >/dev/null 2>&1 & shift; exec "$@"';

/** `AbandonProcessGroup` lets a woken agent outlive the process that started it. */
function agentOf(home: Home, job: Scheduled): Record<string, string> {
  const when =
    job === 'live'
      ? '<key>KeepAlive</key><true/>'
      : `<key>StartInterval</key><integer>${Math.ceil(home.settings.sweep.every / SECOND)}</integer>`;
  const limit = job === 'live' ? [] : throughShell(WITH_TIME_LIMIT, String(secondsUntilStuck(home)));
  return {
    [fileOf(home, job)]: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
  <dict>
    <key>Label</key><string>${labelOf(home, job)}</string>
    <key>ProgramArguments</key>
    <array>
${[...limit, ...wordsFor(home, job)].map((word) => `      <string>${escaped(word)}</string>`).join('\n')}
    </array>
    ${when}
    <key>RunAtLoad</key><true/>
    <key>AbandonProcessGroup</key><true/>
  </dict>
</plist>
`,
  };
}

/** `bootout` returns while the job is still ending, and `bootstrap` fails until the label has gone. */
async function unload(home: Home, job: Scheduled): Promise<void> {
  const target = `${domain()}/${labelOf(home, job)}`;
  await control(home, 'launchctl', 'bootout', target);
  for (
    const end = steadyNow() + MINUTE;
    !(await control(home, 'launchctl', 'print', target));
    await sleep(250)
  )
    if (steadyNow() > end)
      throw new UserError(
        `launchd is still ending ${target}, and will not start it again. Run this command again.`,
      );
}

export const launchd: Scheduler = {
  place: 'your launch agents',
  isRunning: async (home) => (await control(home, 'launchctl', 'print', domain())) === undefined,
  describe: (home, job) => listing(agentOf(home, job)),
  async installed(home, job) {
    const words = readText(fileOf(home, job), MAX_SETTINGS_BYTES)
      ?.split('<array>')[1]
      ?.match(/(?<=<string>)[^<]*/g);
    return words?.map(unescaped);
  },
  async install(home, job) {
    await mustControl(home, 'launchctl', 'print', domain());
    const changed = writeAll(agentOf(home, job));
    await unload(home, job);
    await mustControl(home, 'launchctl', 'bootstrap', domain(), fileOf(home, job));
    return changed;
  },
  async remove(home, job) {
    if (!fs.existsSync(fileOf(home, job))) return false;
    await unload(home, job);
    fs.rmSync(fileOf(home, job));
    return true;
  },
};
