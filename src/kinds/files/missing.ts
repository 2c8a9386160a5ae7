import fs from 'node:fs';
import path from 'node:path';
import { Problem } from '../../core/errors.js';
import type { Home } from '../../home/home.js';
import type { Answer, Context } from '../kind.js';
import { globMatches, type Location, patternWarning, statIfPresent, watchedPaths } from './find-files.js';

type FileContext = Pick<Context, 'home' | 'signal' | 'shared' | 'isThorough'>;

function directoryOf(location: Location, home: Home): string {
  const [watched = ''] = watchedPaths(location, home);
  return location.glob === undefined ? path.dirname(watched) : watched;
}

/**
 * Whether the directory of a missing file is known to exist. The watcher must remember the result. Throws if
 * the directory existed before and is gone, because the file can then never appear.
 */
export function hasDirectory(location: Location, hadIt: boolean, context: FileContext): boolean {
  if (!hadIt && !context.isThorough) return false;
  const directory = directoryOf(location, context.home);
  const isThere = context.shared(`directory:${directory}`, () => statIfPresent(directory) !== undefined);
  if (isThere || !hadIt) return isThere;
  throw new Problem(
    'missing',
    `the directory ${directory} existed and is gone`,
    'Check that its disk is mounted. If it was moved, give the new place: watchers edit ID',
  );
}

/**
 * Makes the answer for an `absent` watcher whose file is gone. The answer says so if the directory is gone
 * too, as with an unmounted disk.
 */
export function gone(
  location: Location,
  name: string,
  hadDirectory: boolean,
  context: FileContext,
): Answer<never> {
  const directory = directoryOf(location, context.home);
  const withIt =
    hadDirectory && !statIfPresent(directory)
      ? `, and so is the directory ${directory}: check that its disk is mounted`
      : '';
  return {
    yes: true,
    seen: `${name} is gone${withIt}`,
    data: { path: name },
    warning: missingWarning(location, context),
  };
}

/** Says why a path or pattern that matches nothing may be a mistake. */
export function missingWarning(
  location: Location,
  { home, isThorough }: Pick<Context, 'home' | 'isThorough'>,
): string | undefined {
  if (!isThorough) return undefined;
  const directory = directoryOf(location, home);
  return (
    patternWarning(location) ??
    (statIfPresent(directory)
      ? undefined
      : `The directory ${directory} does not exist. Check its name, unless it is yet to be made.`)
  );
}

function namesIn(directory: string): Map<string, string> {
  try {
    return new Map(fs.readdirSync(directory).map((name) => [name.toLowerCase(), name]));
  } catch {
    // A directory that cannot be listed gives no hint.
    return new Map();
  }
}

async function inAnotherCase(
  location: Location,
  name: string,
  context: FileContext,
): Promise<string | undefined> {
  if (location.glob !== undefined) {
    const matches = await globMatches(name, context, { ignoreCase: true }).catch(() => undefined);
    return matches?.found[0]?.file;
  }
  const { dir, base } = path.parse(name);
  const other = context.shared(`names:${dir}`, () => namesIn(dir)).get(base.toLowerCase());
  return other === undefined || other === base ? undefined : path.join(dir, other);
}

/**
 * Makes the answer for a file that does not exist. Only a thorough check looks for hints, so an ordinary
 * sweep stays synchronous.
 */
export function answerToMissingFile(
  location: Location,
  name: string,
  hadDirectory: boolean,
  context: FileContext,
): Answer<true> | Promise<Answer<true>> {
  const memory = hasDirectory(location, hadDirectory, context) || undefined;
  const answer = { yes: false, seen: `${name} does not exist`, memory };
  if (!context.isThorough) return answer;
  const warning = missingWarning(location, context);
  return inAnotherCase(location, name, context).then((other) => ({
    ...answer,
    warning,
    nearMiss: other && `${other} is there, and differs only in upper and lower case`,
  }));
}
