import fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, Problem } from '../../core/errors.js';
import { field, type Values } from '../../core/fields.js';
import { MAX_DIRECTORY_ENTRIES } from '../../core/limits.js';
import { textOr } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import { mountGuardOf } from '../../services/mount-guard.js';
import { readDirectory, systemPath } from '../../system/file-names.js';
import { requireAnswering } from '../../system/mounts.js';
import { absoluteGlob } from '../../system/paths.js';
import type { Context, Unchecked } from '../kind.js';
import { simplified } from './intricate-glob.js';

export const locationFields = {
  path: field.path('The file or directory, taken literally'),
  glob: { ...field.glob('A pattern such as "scans/*.pdf", instead of path'), excludes: 'path' },
};
export type Location = Values<typeof locationFields>;

export interface FoundFile {
  file: string;
  stats: fs.Stats;
}

const QUIETLY = { throwIfNoEntry: false } as const;
export const isMissing = (error: unknown) => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

export function unreadable(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const forbidden = codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
  return forbidden
    ? new Problem(
        'permission',
        messageOf(error),
        'Give this user access to the file and the directories above it.',
      )
    : new Problem('file', messageOf(error), 'Check the path and the disk that it is on.');
}

export function tooManyEntries(where: string): Problem {
  return new Problem(
    'too_large',
    `${where} takes in more than the limit of ${MAX_DIRECTORY_ENTRIES.toLocaleString('en')} files`,
    'Watch a smaller directory, or a narrower pattern.',
  );
}

/** Stats a file. Gives undefined only if the file certainly does not exist, and throws on any other failure. */
export function statIfPresent(file: string, { followLink = true } = {}): fs.Stats | undefined {
  requireAnswering(file);
  try {
    return (followLink ? fs.statSync : fs.lstatSync)(systemPath(file), QUIETLY);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw unreadable(error);
  }
}

/** Matches parentheses to escape, because tinyglobby would take the "(1)" of a second download for a group. */
const PLAIN_PARENTHESES = /(?<![\\?*+@!])\(([^()|\\]*)\)/g;

type Searching = Pick<Context, 'home' | 'signal' | 'shared'>;

/**
 * Lists a directory for tinyglobby, which follows every link and would hang on a link into a dead mount. Such
 * a link is reported as a directory, which becomes a problem only if the pattern leads into it.
 */
async function entriesToSearch(directory: string, context: Searching): Promise<fs.Dirent[]> {
  const entries = await readDirectory(directory);
  for (const link of entries.filter((entry) => entry.isSymbolicLink()))
    await mountGuardOf(context)
      .clearance(() => [path.join(directory, link.name)])
      ?.catch(() => Object.assign(link, { isSymbolicLink: () => false, isDirectory: () => true }));
  return entries;
}

/** Finds the files that match a pattern. `unread` says why a directory could not be searched, if one could not. */
export async function globMatches(
  pattern: string,
  context: Searching,
  { ignoreCase = false } = {},
): Promise<{ found: FoundFile[]; unread?: Problem }> {
  const { signal } = context;
  const { glob } = await import('tinyglobby');
  // tinyglobby silently skips a directory that it cannot read, which would look like "no match".
  let unread: Problem | undefined;
  const readdir = (
    directory: string,
    _options: unknown,
    done: (error: unknown, entries?: fs.Dirent[]) => void,
  ) =>
    void entriesToSearch(directory, context).then(
      (entries) => done(null, entries),
      (error: unknown) => {
        if (!isMissing(error)) unread ??= unreadable(error);
        done(error);
      },
    );
  const options = { cwd: '/', absolute: true, onlyFiles: false, expandDirectories: false, signal };
  const { wider, fits } = await simplified(pattern.replace(PLAIN_PARENTHESES, '\\($1\\)'), { ignoreCase });
  const candidates = await glob(wider, {
    ...options,
    caseSensitiveMatch: !ignoreCase,
    fs: { readdir: readdir as typeof fs.readdir },
  });
  signal.throwIfAborted();
  const matches = candidates.filter(fits);
  if (matches.length > MAX_DIRECTORY_ENTRIES) throw tooManyEntries(pattern);
  const found = matches.flatMap((file) => {
    const stats = statIfPresent(file);
    return stats ? [{ file, stats }] : [];
  });
  if (found.length === 0 && unread) throw unread;
  return { found, unread };
}

/** Throws if a missing path contains `*`. The user meant a pattern, and the literal path would be missing for ever. */
export function refusePatternAsPath(file: string): void {
  if (file.includes('*'))
    throw new Problem(
      'pattern_as_path',
      `${file} does not exist, and a path is taken literally`,
      'For a pattern, give it as glob: watchers edit ID --glob PATTERN',
    );
}

/**
 * Warns of a path that looks like a pattern or a template. Real names may hold brackets, question marks and
 * dollar signs, so this is no error.
 */
export function patternWarning({ path: file, glob }: Location): string | undefined {
  // %d0 and %F0 are percent-encoded bytes, which a download's name may keep, and are not date formats.
  const date = /%(?:[YymHM]|[dF](?![\da-fA-F]))/.exec(file ?? glob ?? '')?.[0];
  if (date)
    return `"${date}" is not filled in with a date. Put a * in its place: watchers edit ID --glob PATTERN`;
  const unexpanded = /(?:^|\/)(\$\{?[A-Z_]+\}?|(?:file|https?|s3|sftp|smb):)\//.exec(file ?? '')?.[1];
  if (unexpanded)
    return `A path is taken literally, "${unexpanded}" too. Give the file's path on this machine: watchers edit ID --path PATH`;
  if (!file || !/\?|\[.+\]|\{.*,.*\}/.test(path.basename(file))) return undefined;
  return 'A path is taken literally. For a pattern, give it as glob: watchers edit ID --glob PATTERN';
}

export const patternOf = (glob: string, home: Home) => absoluteGlob(glob, home.directory, home.world.env);

export interface Found {
  /** The path or pattern, made absolute. */
  name: string;
  found: FoundFile[];
  unread?: Problem;
}

/**
 * Calls `judge` with the file or the pattern's matches. A plain path is handled synchronously, which triples
 * the speed.
 */
export function withFound<T>(
  location: Location,
  context: Searching,
  judge: (result: Found) => T | Promise<T>,
): T | Promise<T> {
  const { home } = context;
  if (location.glob !== undefined) {
    const name = patternOf(location.glob, home);
    return globMatches(name, context).then((matches) => judge({ name, ...matches }));
  }
  const file = home.resolve(location.path ?? '');
  const stats = statIfPresent(file);
  if (!stats) refusePatternAsPath(file);
  return judge({ name: file, found: stats ? [{ file, stats }] : [] });
}

export function watchedPaths({ path: file, glob }: Location, home: Home): string[] {
  if (glob === undefined) return [home.resolve(file ?? '')];
  const [fixedPart = ''] = patternOf(glob, home).split(/(?<!\\)[*?[{(]/, 1);
  return [path.dirname(`${fixedPart}x`).replace(/\\(.)/g, '$1')];
}

export const nameOf = ({ path: file, glob }: Unchecked<Location>) => path.basename(textOr(file ?? glob, ''));
