// A browser profile is named after the process that made it, so that an abandoned profile can be recognised.
import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../core/ids.js';
import type { Home } from '../../home/home.js';
import { makePrivateDirectory } from '../../system/disk.js';
import { isReadable } from '../../system/paths.js';
import { identify } from '../../system/process-identity.js';
import { findProgram } from '../../system/programs.js';

const LARGEST_SCRIPT = 64 * 1024;

const prefixOf = async (pid: number) => `${pid}-${digest((await identify(pid)).started)}-`;

/** The name of the snap that a program starts. A snap's command is a link to `snap`, and Ubuntu puts a script before it. */
function snapOf(program: string): string | undefined {
  if (path.basename(fs.realpathSync(program)) === 'snap') return path.basename(program).split('.')[0];
  const isScript = isReadable(program) && fs.statSync(program).size < LARGEST_SCRIPT;
  return isScript ? /\/snap\/bin\/([\w-]+)/.exec(fs.readFileSync(program, 'latin1'))?.[1] : undefined;
}

/** A snap cannot write to a hidden folder such as the home, so its profiles lie in the snap's own folder. */
function folderOfProfiles(home: Home): string {
  const program = configuredBrowser(home);
  const snap = program && snapOf(program);
  return snap ? home.resolve(`~/snap/${snap}/common/watchers`) : home.files.browser;
}

export function configuredBrowser(home: Home): string | undefined {
  const name = home.settings.browser?.program ?? '';
  return findProgram(name.includes('/') ? home.resolve(name) : name, home.path);
}

export async function makeProfile(home: Home): Promise<string> {
  const [prefix, folder] = [await prefixOf(process.pid), folderOfProfiles(home)];
  // A sweep looks for abandoned profiles only if the home's own folder for them exists.
  for (const each of [home.files.browser, folder]) makePrivateDirectory(each);
  return fs.mkdtempSync(path.join(folder, prefix));
}

export function removeProfile(profile: string): void {
  try {
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // The next sweep tries again.
  }
}

export async function removeAbandonedProfiles(home: Home): Promise<void> {
  const folder = folderOfProfiles(home);
  for (const name of await fs.promises.readdir(folder).catch(() => []))
    if (!name.startsWith(await prefixOf(Number.parseInt(name)))) removeProfile(path.join(folder, name));
}
