import fs from 'node:fs';
import path from 'node:path';
import { wholeSeconds } from '../../core/time.js';
import { systemPath } from '../../system/file-names.js';
import { type FoundFile, statIfPresent } from '../files/find-files.js';
import { isGzipped, SEALED } from './bytes.js';
import { type Cursor, holdsPlace, isUntouched, type Place, type Stretch } from './cursor.js';

const ROTATED_SUFFIX = /^[-._](old|\d[\d_.T-]*)(\.log)?(\.gz)?$/;
/** A name that rotation gives, and takes away again when the file is old. */
export const IS_A_COPY = /[-._]\d[\d_.T-]*$/;
/** Of the copies that were last written before our last look. All later ones are read. */
const MOST_OLDER = 20;

const withoutDate = (name: string) => name.replace(/\d+/g, '0').replace(/\.gz$/, '');

/** app.log.1, app.log-20270104.gz, app.2027-01-04.log; and for a link's target, the same name with other numbers. */
function copiesBeside(log: string, places: Place[], { isTarget }: { isTarget: boolean }): FoundFile[] {
  const { dir, base, name: stem } = path.parse(log);
  const names = statIfPresent(dir) ? fs.readdirSync(systemPath(dir)) : [];
  return names.flatMap((name): FoundFile[] => {
    const unsealed = name.replace(SEALED, '');
    const isNamedSo =
      (name !== base && unsealed.replace(/\.gz$/, '') === base) ||
      (isTarget && withoutDate(unsealed) === withoutDate(base)) ||
      [base, stem].some(
        (start) => name.startsWith(start) && ROTATED_SUFFIX.test(unsealed.slice(start.length)),
      );
    const mayBeCopy = isNamedSo || (name !== base && name.startsWith(stem));
    const stats = mayBeCopy ? statIfPresent(path.join(dir, name)) : undefined;
    return stats?.isFile() && (isNamedSo || places.some(({ inode }) => inode === stats.ino))
      ? [{ file: path.join(dir, name), stats }]
      : [];
  });
}

/** The file that the log was last, which a program may still hold open. */
export function lastRotated(log: string): FoundFile | undefined {
  return copiesBeside(log, [], { isTarget: false })
    .filter(({ file }) => file.startsWith(log) && IS_A_COPY.test(file))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)[0];
}

/** The files that the log may have been since the cursor, newest first. */
function earlierFiles(log: string, cursor: Cursor, isOther: (copy: FoundFile) => boolean): FoundFile[] {
  const { target, at, rotated = [] } = cursor;
  const places = [cursor, ...rotated];
  const copies = [
    ...copiesBeside(log, places, { isTarget: false }),
    ...(target ? copiesBeside(target, places, { isTarget: true }) : []),
  ].filter(isOther);
  const byInode = new Map(copies.map((copy) => [copy.stats.ino, copy]));
  const all = [...byInode.values()].sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  return all.slice(0, all.filter(({ stats }) => stats.mtimeMs >= at).length + MOST_OLDER);
}

/** Takes out of `copies` the place's own file under another name, or else one that may be a copy of it and is. */
async function takeHolder(
  copies: Set<FoundFile>,
  from: Place,
  mayBeCopy: (copy: FoundFile) => boolean,
): Promise<Stretch | undefined> {
  const same = [...copies].filter(({ stats }) => stats.ino === from.inode);
  for (const copy of new Set([...same, ...[...copies].filter(mayBeCopy)]))
    if (await holdsPlace(copy, from)) {
      copies.delete(copy);
      return { ...copy, from };
    }
  return undefined;
}

/** A compressor keeps the time of the file, some only to the second. */
const hasTimeOf = ({ stats }: FoundFile, { modified }: Place) =>
  modified !== undefined &&
  (Math.abs(stats.mtimeMs - modified) < 1 || stats.mtimeMs === wholeSeconds(modified));

export interface Whereabouts {
  /** The log's name. */
  log: string;
  /** The file that has that name now. */
  current: FoundFile | undefined;
  /** That file has what was read up to the cursor. */
  isInPlace: boolean;
  /** The inodes of the files that are read under their own names. */
  watched: ReadonlySet<number>;
}

export interface Trail {
  /** Those of the cursor's rotated files that are still to be found. */
  rotated: Stretch[];
  /** All that the log has been since the cursor, in order. */
  stretches: Stretch[];
  /** A copy that was written after the cursor, and cannot be read. */
  sealed?: FoundFile;
  /** What became of the cursor's file, if nothing shows how it ended. */
  fate?: 'rewritten' | 'gone';
}

/** Follows a log across rotation by renaming, copying, compressing or moving a link. */
export async function trailOf(
  { log, current, isInPlace, watched }: Whereabouts,
  cursor: Cursor,
): Promise<Trail> {
  const { rotated: earlier = [], at, target: _target, missingSince: _missingSince, ...place } = cursor;
  const resting = earlier.flatMap(({ file, ...from }) => {
    const stats = statIfPresent(file);
    return stats && !watched.has(stats.ino) && isUntouched({ file, stats }, from)
      ? [{ file, stats, from }]
      : [];
  });
  const isSameFile = current?.stats.ino === place.inode;
  // At its start, a file that was copied and emptied looks like one that was not.
  const isUnmoved = isSameFile && isInPlace && (place.offset > 0 || isUntouched(current, place));
  if (isUnmoved && resting.length === earlier.length)
    return { rotated: resting, stretches: [{ ...current, from: place }] };

  const all = earlierFiles(log, cursor, ({ stats }) => !watched.has(stats.ino));
  const copies = new Set(all.filter(({ file }) => !SEALED.test(file)));
  // A new file that begins as the old one did is still new, if the old one is found beside it.
  const left = await takeHolder(copies, place, () => !isInPlace);
  const rotated: Stretch[] = [];
  for (const { file: _file, ...from } of earlier) {
    const since = wholeSeconds(from.modified ?? 0);
    const found = await takeHolder(
      copies,
      from,
      ({ file, stats }) => isGzipped(file) && stats.mtimeMs >= since,
    );
    if (found) rotated.push(found);
  }
  const goesOn = isInPlace && !left;
  // An empty file is known only by its inode, which a later one may have been given.
  const leftAt = left && place.offset > 0 ? left.stats.mtimeMs : at;
  const isLater = ({ stats }: FoundFile) => stats.mtimeMs > leftAt && stats.birthtimeMs > at;
  const between = goesOn && place.offset > 0 ? [] : [...copies].filter(isLater).reverse();

  const readUpTo = Math.max(at, ...[place, ...earlier].map(({ modified = 0 }) => modified + 1));
  const sealed = all.find(
    ({ file, stats }) =>
      SEALED.test(file) && stats.mtimeMs > readUpTo && !statIfPresent(file.replace(SEALED, '')),
  );
  const isAccountedFor =
    place.inode === null ||
    isInPlace ||
    Boolean(left ?? sealed) ||
    (place.offset === 0 &&
      copiesBeside(log, [], { isTarget: false }).some(({ stats }) => stats.birthtimeMs > at)) ||
    all.some((copy) => (SEALED.test(copy.file) || isGzipped(copy.file)) && hasTimeOf(copy, place));
  // A new file is often given the inode of one that was just deleted.
  const fate = isSameFile && current.stats.birthtimeMs <= at ? 'rewritten' : 'gone';
  return {
    rotated,
    stretches: [
      ...(left ? [left] : []),
      ...between,
      ...(current ? [{ ...current, from: goesOn ? place : undefined }] : []),
    ],
    sealed,
    fate: isAccountedFor ? undefined : fate,
  };
}
