// A browser profile is named after the process that made it, so that an abandoned profile can be recognised.
import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../core/ids.js';
import type { Home } from '../../store/home.js';
import { makePrivateDirectory } from '../../system/disk.js';
import { identify } from '../../system/process-identity.js';

const prefixOf = async (pid: number) => `${pid}-${digest((await identify(pid)).started)}-`;

export async function makeProfile({ files }: Home): Promise<string> {
  const prefix = await prefixOf(process.pid);
  makePrivateDirectory(files.browser);
  return fs.mkdtempSync(path.join(files.browser, prefix));
}

export function removeProfile(profile: string): void {
  try {
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // The next sweep tries again.
  }
}

export async function removeAbandonedProfiles({ files }: Home): Promise<void> {
  for (const name of await fs.promises.readdir(files.browser).catch(() => [])) {
    if (!name.startsWith(await prefixOf(Number.parseInt(name))))
      removeProfile(path.join(files.browser, name));
  }
}
