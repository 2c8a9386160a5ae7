// The tokens of `login` are kept apart from the state, in files that only the user can read.
import fs from 'node:fs';
import path from 'node:path';
import type { Instant } from '../core/time.js';
import { readCache } from '../system/cache-file.js';

export interface Tokens {
  access_token: string;
  refresh_token?: string;
  expires_at: Instant;
}

export function readTokens(file: string): Tokens | undefined {
  const saved = readCache(file);
  return typeof saved?.access_token === 'string' ? (saved as unknown as Tokens) : undefined;
}

export function savedTokens(directory: string): string[] {
  const names = fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(directory)
    : [];
  return names
    .flatMap((name) => (/^oauth-.*\.json$/.test(name) && readTokens(path.join(directory, name))) || [])
    .flatMap(({ access_token: access, refresh_token: refresh }) => [access, refresh ?? []].flat());
}
