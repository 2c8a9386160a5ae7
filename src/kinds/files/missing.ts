import fs from 'node:fs';
import path from 'node:path';
import type { Answer, Context } from '../kind.js';
import { globMatches, type Location, patternWarning, statIfPresent, watchedPaths } from './find-files.js';

type Surroundings = Pick<Context, 'home' | 'signal' | 'shared' | 'isThorough'>;

/** Why a path or pattern at which there is nothing may be a mistake. */
export function missingWarning(
  location: Location,
  { home, isThorough }: Pick<Context, 'home' | 'isThorough'>,
): string | undefined {
  if (!isThorough) return undefined;
  const [watched = ''] = watchedPaths(location, home);
  const directory = location.glob === undefined ? path.dirname(watched) : watched;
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
  context: Surroundings,
): Promise<string | undefined> {
  if (location.glob !== undefined) {
    const matches = await globMatches(name, context, { ignoreCase: true }).catch(() => undefined);
    return matches?.found[0]?.file;
  }
  const { dir, base } = path.parse(name);
  const other = context.shared(`names:${dir}`, () => namesIn(dir)).get(base.toLowerCase());
  return other === undefined || other === base ? undefined : path.join(dir, other);
}

/** The answer for a file that is not there. An ordinary sweep looks no further, and makes no promise. */
export function notThere(
  location: Location,
  name: string,
  context: Surroundings,
): Answer<never> | Promise<Answer<never>> {
  const answer = { yes: false, seen: `${name} does not exist` };
  if (!context.isThorough) return answer;
  const warning = missingWarning(location, context);
  return inAnotherCase(location, name, context).then((other) => ({
    ...answer,
    warning,
    nearMiss: other && `${other} is there, and differs only in upper and lower case`,
  }));
}
