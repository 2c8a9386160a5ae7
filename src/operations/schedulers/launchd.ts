import fs from 'node:fs';
import path from 'node:path';
import { SECOND } from '../../core/duration.js';
import { digest } from '../../core/ids.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import type { Home } from '../../store/home.js';
import { userDirectory } from '../../system/paths.js';
import { readText } from '../../system/read-text.js';
import {
  control,
  listing,
  mustControl,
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

/** `AbandonProcessGroup` lets a woken agent outlive the process that started it. */
function agentOf(home: Home, job: Scheduled): Record<string, string> {
  const when =
    job === 'live'
      ? '<key>KeepAlive</key><true/>'
      : `<key>StartInterval</key><integer>${Math.ceil(home.settings.sweep.every / SECOND)}</integer>`;
  return {
    [fileOf(home, job)]: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
  <dict>
    <key>Label</key><string>${labelOf(home, job)}</string>
    <key>ProgramArguments</key>
    <array>
${wordsFor(home, job)
  .map((word) => `      <string>${escaped(word)}</string>`)
  .join('\n')}
    </array>
    ${when}
    <key>RunAtLoad</key><true/>
    <key>AbandonProcessGroup</key><true/>
  </dict>
</plist>
`,
  };
}

const unload = (home: Home, job: Scheduled) =>
  control(home, 'launchctl', 'bootout', `${domain()}/${labelOf(home, job)}`);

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
