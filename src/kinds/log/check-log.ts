import fs from 'node:fs';
import { MINUTE } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { type FoundFile, isMissing, refusePatternAsPath, statIfPresent } from '../files/find-files.js';
import { hasDirectory, missingWarning } from '../files/missing.js';
import type { Answer } from '../kind.js';
import { isGzipped, RotatedMeanwhile, UNREADABLE_ARCHIVE } from './bytes.js';
import { type Cursor, holdsPlace } from './cursor.js';
import type { Doubts } from './doubts.js';
import { type LogContext, LogSearch } from './log-search.js';
import { refuseOwnSecrets } from './own-secrets.js';
import { firstCursor, cursorAfterSearch } from './advance-cursor.js';

export type LogMemory = Cursor & { doubts?: Doubts; hadDirectory?: boolean };

/**
 * How long a log may be missing before that is a problem. Rotation leaves a gap between renaming the log and
 * making the new one.
 */
const ROTATION_GAP = MINUTE;

/** Gives a log's real path, if its path leads through a link. */
function targetOf({ file, stats }: FoundFile): string | undefined {
  try {
    const real = fs.realpathSync(file);
    if (statIfPresent(real)?.ino === stats.ino) return real === file ? undefined : real;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  throw new RotatedMeanwhile();
}

export async function checkLog(
  path: string,
  match: string,
  before: LogMemory | undefined,
  context: LogContext,
): Promise<Answer<LogMemory>> {
  const { home, now } = context;
  const file = home.resolve(path);
  refuseOwnSecrets(file, home);
  if (isGzipped(file.toLowerCase()) || UNREADABLE_ARCHIVE.test(file))
    throw new Problem(
      'file',
      `${file} is compressed, so it has no lines to read`,
      'Watch the log that is being written.',
    );
  const stats = statIfPresent(file);
  if (!stats) refusePatternAsPath(file);
  if (stats && !stats.isFile())
    throw new Problem(
      'file',
      `${file} is not a regular file`,
      'Give the path of a log file, or a glob for several.',
    );
  const current = stats && { file, stats };
  const search = new LogSearch(match, context);
  const {
    missingSince = now,
    doubts,
    hadDirectory = false,
    ...from
  }: LogMemory = before ?? (await firstCursor(current, search));
  if (!current && from.inode === null) {
    const memory = { ...from, hadDirectory: hasDirectory({ path }, hadDirectory, context) };
    const answer = search.answer(memory, doubts, `${file} does not exist yet`);
    return { ...answer, warning: missingWarning({ path }, context) ?? answer.warning };
  }
  const target = current ? targetOf(current) : from.target;
  if (context.arming) return search.answer({ ...from, target }, doubts, `reading ${file} from here on`);

  const location = {
    log: file,
    current,
    isInPlace: current !== undefined && (await holdsPlace(current, from)),
    watched: new Set(stats ? [stats.ino] : []),
  };
  const cursor = (await cursorAfterSearch(search, location, from, { mayEnd: false })) ?? from;
  const answer = search.answer(
    { ...cursor, target: search.more ? from.target : target, ...(!current && { missingSince }) },
    doubts,
    current ? `no new line in ${file} matches` : `${file} is gone, perhaps being rotated`,
    file,
  );
  if (!answer.yes && !current && now - missingSince > ROTATION_GAP)
    throw new Problem('missing', `${file} existed and is gone`, 'Check that whatever writes it is running.');
  return answer;
}
