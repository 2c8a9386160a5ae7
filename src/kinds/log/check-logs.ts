import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { MAX_LOGS } from '../../core/limits.js';
import { count } from '../../core/text.js';
import { type FoundFile, globMatches, patternOf } from '../files/find-files.js';
import { hasDirectory, missingWarning } from '../files/missing.js';
import type { Answer } from '../kind.js';
import { UNREADABLE_ARCHIVE } from './bytes.js';
import { type Cursor, holdsPlace, isUntouched } from './cursor.js';
import type { Doubts } from './doubts.js';
import { type LogContext, LogSearch } from './log-search.js';
import { isOwnSecret } from './own-secrets.js';
import { cursorAtStart, firstCursor, cursorAfterSearch } from './advance-cursor.js';
import { requireSameListing } from './rotation.js';

/** A cursor for each file that fits the pattern. */
export interface Cursors {
  files: (Cursor & { file: string })[];
  doubts?: Doubts;
  hadDirectory?: boolean;
}

/**
 * Matches each file to its earlier cursor, also if the file was renamed or is a copy of the log that the
 * cursor was in.
 */
async function matchCursors(logs: readonly FoundFile[], earlier: Cursors['files']) {
  const unclaimed = new Set(earlier);
  const cursors = new Map<FoundFile, Cursors['files'][number]>();
  const claim = async (log: FoundFile, candidates: Cursors['files']) => {
    for (const cursor of candidates) {
      if (!unclaimed.has(cursor) || !(await holdsPlace(log, cursor))) continue;
      unclaimed.delete(cursor);
      cursors.set(log, cursor);
      return;
    }
  };
  // The inode alone is tried last: it is all that identifies an empty file, but a copy of another file may
  // have reused it.
  const signs: ((log: FoundFile, cursor: Cursors['files'][number]) => boolean)[] = [
    (log, cursor) => cursor.inode === log.stats.ino && (cursor.offset > 0 || isUntouched(log, cursor)),
    (log, { file, offset, missingSince }) => offset > 0 && file !== log.file && !missingSince,
    (log, { inode }) => inode === log.stats.ino,
  ];
  for (const fits of signs)
    for (const log of logs.filter((each) => !cursors.has(each)))
      await claim(
        log,
        [...unclaimed].filter((cursor) => fits(log, cursor)),
      );
  return { cursors, unclaimed };
}

export async function checkLogs(
  glob: string,
  match: string,
  before: Cursors | undefined,
  context: LogContext,
): Promise<Answer<Cursors>> {
  const { home, now } = context;
  const pattern = patternOf(glob, home);
  const { found, unread } = await globMatches(pattern, context);
  if (found.length > MAX_LOGS)
    throw new Problem(
      'too_large',
      `${pattern} fits more than the limit of ${MAX_LOGS} logs`,
      'Give a narrower pattern.',
    );
  const hadDirectory = found.length > 0 || hasDirectory({ glob }, before?.hadDirectory ?? false, context);
  // A link and its target are one log.
  const logs = [...new Map(found.map((each) => [`${each.stats.dev}:${each.stats.ino}`, each])).values()]
    .filter(({ file, stats }) => stats.isFile() && !UNREADABLE_ARCHIVE.test(file) && !isOwnSecret(file, home))
    .sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs);
  const { cursors, unclaimed } = await matchCursors(logs, before?.files ?? []);
  if (unclaimed.size > 0) requireSameListing(found, (await globMatches(pattern, context)).found);
  const search = new LogSearch(match, context);
  const watched = new Set(logs.map(({ stats }) => stats.ino));
  const files: Cursors['files'] = [];

  // A log that was rotated to a name outside the pattern may have unread lines, and may still be written to.
  const successors = new Map(logs.filter((log) => !cursors.has(log)).map((log) => [log.file, log]));
  for (const { file: log, ...from } of unclaimed) {
    const current = successors.get(log);
    successors.delete(log);
    const next = await cursorAfterSearch(search, { log, current, isInPlace: false, watched }, from, {
      mayEnd: true,
    });
    const missingSince = current ? undefined : (from.missingSince ?? now);
    if (next && (current || search.more || now - next.at < DAY))
      files.push({ ...next, missingSince, file: log });
  }
  for (const current of logs.filter((log) => cursors.has(log) || successors.has(log.file))) {
    const { file: _file, ...from } = cursors.get(current) ?? {
      ...(before ? cursorAtStart(current, now) : await firstCursor(current, search)),
      file: current.file,
    };
    const location = { log: current.file, current, isInPlace: true, watched };
    const next = (await cursorAfterSearch(search, location, from, { mayEnd: true })) ?? from;
    files.push({ ...next, missingSince: undefined, file: current.file.toWellFormed() });
  }
  const otherwise =
    logs.length > 0
      ? `no new line matches in ${count(logs.length, 'file')} of ${pattern}`
      : `nothing fits ${pattern} yet`;
  const answer = search.answer({ files, hadDirectory }, before?.doubts, otherwise);
  if (unread && !answer.yes) throw unread;
  return logs.length > 0
    ? answer
    : { ...answer, warning: missingWarning({ glob }, context) ?? answer.warning };
}
