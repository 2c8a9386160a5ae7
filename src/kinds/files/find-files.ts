import fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, Problem } from '../../core/errors.js';
import { field, type Values } from '../../core/fields.js';
import type { Home } from '../../store/home.js';
import { absoluteGlob } from '../../system/paths.js';
import type { Context } from '../kind.js';

export const locationFields = {
  path: field.path('The file or directory, taken literally'),
  glob: field.glob('A pattern such as "scans/*.pdf", instead of path'),
};
export type Location = Values<typeof locationFields>;

export interface FoundFile {
  file: string;
  stats: fs.Stats;
}

const QUIETLY = { throwIfNoEntry: false } as const;
const isMissing = (error: unknown) => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

export function unreadable(error: unknown): Problem {
  const forbidden = codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
  return forbidden
    ? new Problem(
        'permission',
        messageOf(error),
        'Give this user access to the file and the directories above it.',
      )
    : new Problem('file', messageOf(error), 'Check the path and the disk that it is on.');
}

/** Undefined only if it is certain that there is no such file. */
export function statIfPresent(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, QUIETLY);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw unreadable(error);
  }
}

async function newestMatch(pattern: string, signal: AbortSignal): Promise<FoundFile | undefined> {
  const { glob } = await import('tinyglobby');
  // The library passes over a directory that it cannot read, which would look like "no match".
  let failure: unknown;
  const readdir = (
    directory: string,
    options: { withFileTypes: true },
    done: (error: Error | null, entries: fs.Dirent[]) => void,
  ) =>
    fs.readdir(directory, options, (error, entries) => {
      if (error && !isMissing(error)) failure ??= error;
      done(error, entries);
    });
  const options = { cwd: '/', absolute: true, onlyFiles: false, expandDirectories: false, signal };
  const matches = await glob(pattern, { ...options, fs: { readdir: readdir as typeof fs.readdir } });
  signal.throwIfAborted();
  let newest: FoundFile | undefined;
  for (const file of matches) {
    const stats = statIfPresent(file);
    if (stats && (!newest || stats.mtimeMs > newest.stats.mtimeMs)) newest = { file, stats };
  }
  if (!newest && failure) throw unreadable(failure);
  return newest;
}

/** Judges the file, or a pattern's newest match. For a plain path no promise is made, which triples the speed. */
export function withFound<T>(
  location: Location,
  { home, signal }: Pick<Context, 'home' | 'signal'>,
  judge: (found: FoundFile | undefined, name: string) => T,
): T | Promise<T> {
  if (location.glob !== undefined) {
    const pattern = absoluteGlob(location.glob, home.directory, home.world.env);
    return newestMatch(pattern, signal).then((found) => judge(found, pattern));
  }
  const file = home.resolve(location.path ?? '');
  const stats = statIfPresent(file);
  return judge(stats && { file, stats }, file);
}

export function watchedPaths({ path: file, glob }: Location, home: Home): string[] {
  if (glob === undefined) return [home.resolve(file ?? '')];
  const [fixedPart = ''] = absoluteGlob(glob, home.directory, home.world.env).split(/(?<!\\)[*?[{(]/, 1);
  return [path.dirname(`${fixedPart}x`).replace(/\\(.)/g, '$1')];
}

export const nameOf = ({ path: file, glob }: Location) => path.basename(file ?? glob ?? '');
