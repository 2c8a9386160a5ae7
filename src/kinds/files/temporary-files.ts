import { PARTIAL } from './downloads.js';

/** The lock files that office programs and Vim keep beside an open document. */
const LOCK = /\/(~\$|\.~lock\.)[^/]*$|\/\.[^/]+\.sw[op]$/;
/** The files that a file manager leaves in a directory that it has shown. */
const FILE_MANAGER_METADATA = /\/(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.directory)$/i;

/**
 * rsync writes to ".NAME.Ab12Cd" and then renames it. Six lower-case letters are left out, since they are more often a
 * word, as in ".env.backup". Syncthing, NFS and GNOME have names of their own.
 */
const BEING_COPIED =
  /\/\.[^/]+\.(?![a-z]{6}$)[A-Za-z0-9]{6}$|\/(\.~tmp~|\.rsync-partial)(\/|$)|\/\.(syncthing\.[^/]+\.tmp|nfs[0-9a-f]{8,}|goutputstream-\w+)$/;

/**
 * Makes a test for the temporary files that programs leave. A type of file that the watched path or pattern
 * itself names is not counted as temporary.
 */
export function temporaryFileTest(name: string, ...more: RegExp[]): (file: string) => boolean {
  const asked = name.replaceAll('\\', '');
  const sorts = [PARTIAL, BEING_COPIED, LOCK, FILE_MANAGER_METADATA, ...more].filter(
    (sort) => !sort.test(asked),
  );
  return (file) => file !== name && sorts.some((sort) => sort.test(file));
}

export const isInTransfer = (file: string) => PARTIAL.test(file) || BEING_COPIED.test(file);
