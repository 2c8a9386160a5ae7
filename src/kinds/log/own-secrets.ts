import fs from 'node:fs';
import { Problem } from '../../core/errors.js';
import type { Home } from '../../home/home.js';

function identityOf(file: string): string {
  try {
    const { dev, ino } = fs.statSync(file, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return file;
  }
}

/**
 * Whether a file is the config or one of its secret files, also through a link. A matching line goes into a
 * message, so a watcher must not read a password.
 */
export function isOwnSecret(file: string, home: Home): boolean {
  return [home.files.config, home.files.lastGoodConfig, ...home.secrets.files()]
    .map(identityOf)
    .includes(identityOf(file));
}

export function refuseOwnSecrets(file: string, home: Home): void {
  if (isOwnSecret(file, home))
    throw new Problem(
      'secret_file',
      `${file} is the config or holds one of its secrets`,
      'Watch another file.',
    );
}
