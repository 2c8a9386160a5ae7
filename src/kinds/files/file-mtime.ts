import { MINUTE, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { field, type Values } from '../../core/fields.js';
import { stamp, type Instant } from '../../core/time.js';
import { defineKind, exactlyOne, type Answer, type Context } from '../kind.js';
import { partialDownloadOf } from './downloads.js';
import { locationFields, nameOf, watchedPaths, withFound, type Found, type FoundFile } from './find-files.js';
import { digestOf, fileData, isMisdated, newestOf, withContents } from './last-write.js';
import { arrivalsAmong, type Listing, listingOf, namesOf, touchedSince } from './listing.js';
import { hasDirectory, missingWarning } from './missing.js';
import { staleness, type Freshness } from './staleness.js';
import { isInTransfer, temporaryFileTest } from './temporary-files.js';

const fields = {
  ...locationFields,
  unchanged_for: field.duration('Yes when it has not changed for this long'),
};
type Config = Values<typeof fields>;

interface Baseline {
  /** The file, or the pattern's newest match. A copy that keeps an old mtime still differs in mtime, size or both. */
  file: string;
  modified: number;
  size: number;
  /**
   * The number of matches, and digests of the directories' contents and of misdated files. These show changes
   * that the newest match does not. A baseline without them uses the time of the last check instead.
   */
  matches?: number;
  contents?: string;
  misdated?: string;
  listing?: Listing;
}
/** While there is no file, the memory is null, or records that the directory exists. */
type Memory = Baseline | { hasDirectory: true } | null;
type FileContext = Context<Config, Memory | Freshness>;

/**
 * Whether any file was written after `since`. A `since` in whole seconds may have been rounded down, so that
 * second is skipped.
 */
function writtenSince(files: readonly FoundFile[], since: Instant, now: Instant): boolean {
  const from = since + (since % SECOND === 0 ? SECOND : 1);
  return files.some(({ stats }) => (isMisdated(stats.mtimeMs, now) ? stats.ctimeMs : stats.mtimeMs) >= from);
}

function differs(before: Baseline, after: Required<Baseline>): boolean {
  // When a pattern's newest match is deleted an older one takes its place, which is no change.
  const newestChanged =
    before.file === after.file
      ? before.modified !== after.modified || before.size !== after.size
      : after.modified > before.modified;
  const { matches = after.matches, contents = after.contents, misdated = after.misdated } = before;
  const misdatedChanged = misdated !== after.misdated && after.matches >= matches;
  return newestChanged || after.matches > matches || contents !== after.contents || misdatedChanged;
}

/** A transfer that has written nothing for this long has been given up, and holds back no change. */
const STALLED = 5 * MINUTE;

function change(
  config: Config,
  { found: all, name }: Found,
  contents: FoundFile[],
  before: Memory | undefined,
  context: FileContext,
): Answer<Memory> {
  const { now, arming, armedAt, lastCheckedAt = armedAt } = context;
  const isTemporary = temporaryFileTest(name);
  const found = all.filter((each) => !isTemporary(each.file) && !partialDownloadOf(each, context));
  const newest = newestOf(found, now);
  if (!newest) {
    if (all.length > 0)
      return {
        yes: false,
        seen: `${all[0]?.file} is a temporary file, or still being downloaded`,
        memory: before ?? null,
      };
    if (!before || 'hasDirectory' in before || config.glob)
      return {
        yes: false,
        seen: `${name} does not exist`,
        memory: hasDirectory(config, Boolean(before), context) ? (before ?? { hasDirectory: true }) : null,
        warning: missingWarning(config, context),
      };
    throw new Problem(
      'missing',
      `${name} existed and is gone`,
      'Check that its disk is mounted. If it comes back changed, the watcher fires.',
    );
  }
  // A transfer moves its directory's time as it begins, and the change is told when the transfer is over.
  const transfer =
    before && contents.find(({ file, stats }) => isInTransfer(file) && now - stats.ctimeMs < STALLED);
  if (transfer)
    return { yes: false, seen: `${transfer.file} is still being copied or downloaded`, memory: before };
  const files = [...found, ...contents];
  const memory = {
    file: newest.file.toWellFormed(),
    modified: newest.stats.mtimeMs,
    size: newest.stats.size,
    matches: found.length,
    contents: digestOf(contents),
    // A file that was once misdated stays in the digest. Otherwise the arrival of its date would look like a change.
    misdated: digestOf(found.filter(({ stats }) => isMisdated(stats.mtimeMs, Math.min(now, stats.ctimeMs)))),
    listing: listingOf(files),
  };
  const listed = before && 'file' in before ? before.listing : undefined;
  let changed: boolean;
  if (before === undefined) changed = !arming && writtenSince(files, armedAt, now);
  else if (before === null || 'hasDirectory' in before) changed = true;
  else
    changed =
      differs(before, memory) ||
      (config.glob !== undefined && arrivalsAmong(files, listed).length > 0) ||
      (before.contents === undefined && writtenSince(files, lastCheckedAt, now));

  const touched = changed ? touchedSince(found, listed) : [];
  const main = newestOf(touched, now) ?? newest;
  const last = newestOf(touchedSince(files, listed), now) ?? newestOf(files, now) ?? main;
  const dated = `${last === main && touched.length < 2 ? 'it' : last.file} is dated ${stamp(last.stats.mtimeMs)}`;
  const seen = `${touched.length > 1 ? namesOf(touched) : main.file} ${changed ? 'changed' : 'is unchanged'}; ${dated}`;
  // A clean-up or an empty backup is a change, but for `expect_every` nothing has come.
  const filled = newestOf(
    files.filter(({ stats }) => stats.isFile() && stats.size > 0),
    now,
  );
  return {
    yes: changed,
    fresh: true,
    arrivedAt: filled?.stats.mtimeMs ?? 0,
    seen,
    data: fileData(main),
    memory,
  };
}

export const fileMtime = defineKind<typeof fields, Memory | Freshness>({
  summary: 'a file changed, or has not changed for too long',
  example: '/backups/db.dump --unchanged-for 26h --then "Find out why the backup stopped."',
  fields,
  facts: (config) => ({
    reportsState: config.unchanged_for !== undefined,
    isImmediate: config.glob === undefined,
    needsBaseline: true,
    quietTitle: `${nameOf(config)} has stopped changing`,
  }),
  title: (config) => `${nameOf(config)} ${config.unchanged_for ? 'has gone stale' : 'changed'}`,
  whyInvalid: (config) => exactlyOne(config, 'path', 'glob'),
  paths: watchedPaths,
  check: (config, before, context) =>
    withFound(config, context, (result) =>
      withContents(result.found, context, (contents): Answer<Memory | Freshness> =>
        config.unchanged_for
          ? staleness(
              result,
              contents,
              config.unchanged_for,
              before && 'changedAt' in before ? before : undefined,
              context,
            )
          : change(config, result, contents, before && 'changedAt' in before ? undefined : before, context),
      ),
    ),
});
