import fs from 'node:fs';
import path from 'node:path';
import { split } from 'shlex';
import { digest } from '../../core/ids.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import type { Home } from '../../home/home.js';
import { userDirectory } from '../../system/paths.js';
import { readText } from '../../system/read-text.js';
import {
  control,
  listing,
  mustControl,
  paceOf,
  secondsUntilStuck,
  wordsFor,
  writeAll,
  type Scheduled,
  type Scheduler,
} from './scheduler.js';

const nameOf = (home: Home, job: Scheduled) =>
  `watchers-${digest(home.directory)}${job === 'live' ? '-live' : ''}`;
const fileOf = ({ world: { env } }: Home, unit: string) =>
  path.join(env.XDG_CONFIG_HOME || path.join(userDirectory(env), '.config'), 'systemd/user', unit);
const enabledUnit = (home: Home, job: Scheduled) =>
  `${nameOf(home, job)}.${job === 'live' ? 'service' : 'timer'}`;
const systemctl = (home: Home, ...args: string[]) => mustControl(home, 'systemctl', '--user', ...args);

/** systemd expands `%` and `$` even inside quotes. */
const quote = (word: string) => `"${word.replaceAll('"', '\\"').replace(/[%$]/g, '$&$&')}"`;

function unitsOf(home: Home, job: Scheduled): Record<string, string> {
  const service = (description: string, rest: string) => ({
    [fileOf(home, `${nameOf(home, job)}.service`)]: `[Unit]
Description=${description}

[Service]
ExecStart=${wordsFor(home, job).map(quote).join(' ')}
# A woken agent must outlive the process that started it.
KillMode=process
${rest}`,
  });
  if (job === 'live')
    return service(
      'Watch, and tell within seconds',
      'Restart=always\nRestartSec=10\n\n[Install]\nWantedBy=default.target\n',
    );
  const pace = paceOf(home);
  const calendar =
    'minutes' in pace ? `*:0/${pace.minutes}` : pace.hours === 24 ? 'daily' : `0/${pace.hours}:00`;
  return {
    ...service(
      'Sweep the watchers',
      `Type=oneshot
TimeoutStartSec=${secondsUntilStuck(home)}
# Exit 1 means that a check or a send failed, which watchers reports by itself.
SuccessExitStatus=1
`,
    ),
    [fileOf(home, enabledUnit(home, job))]: `[Unit]
Description=Sweep the watchers on a schedule

[Timer]
OnCalendar=${calendar}
AccuracySec=1s
Persistent=true

[Install]
WantedBy=timers.target
`,
  };
}

export const systemd: Scheduler = {
  place: 'your systemd units',
  isRunning: async (home) => (await control(home, 'systemctl', '--user', 'show-environment')) === undefined,
  describe: (home, job) => listing(unitsOf(home, job)),
  async installed(home, job) {
    const unit = readText(fileOf(home, `${nameOf(home, job)}.service`), MAX_SETTINGS_BYTES);
    return unit === undefined
      ? undefined
      : split(/^ExecStart=(.*)/m.exec(unit)?.[1]?.replace(/([%$])\1/g, '$1') ?? '');
  },
  async install(home, job) {
    await systemctl(home, 'show-environment');
    const changed = writeAll(unitsOf(home, job));
    await systemctl(home, 'daemon-reload');
    await systemctl(home, 'enable', enabledUnit(home, job));
    // `live` is always restarted, since the same unit may now name a newer version.
    await systemctl(home, changed || job === 'live' ? 'restart' : 'start', enabledUnit(home, job));
    return changed;
  },
  async remove(home, job) {
    const files = ['service', 'timer'].map((type) => fileOf(home, `${nameOf(home, job)}.${type}`));
    if (!files.some((file) => fs.existsSync(file))) return false;
    await control(home, 'systemctl', '--user', 'disable', '--now', enabledUnit(home, job));
    for (const file of files) fs.rmSync(file, { force: true });
    await control(home, 'systemctl', '--user', 'daemon-reload');
    return true;
  },
};
