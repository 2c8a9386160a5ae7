import { PARTIAL } from './downloads.js';

/** The lock files that office programs keep beside an open document. */
const LOCK = /\/(~\$|\.~lock\.)[^/]*$/;
/** The files that a file manager leaves in a directory that it has shown. */
const FILE_MANAGER_METADATA = /\/(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.directory)$/i;

/**
 * Makes a test for the temporary files that programs leave. A type of file that the watched path or pattern
 * itself names is not counted as temporary.
 */
export function temporaryFileTest(name: string, ...more: RegExp[]): (file: string) => boolean {
  const asked = name.replaceAll('\\', '');
  const sorts = [PARTIAL, LOCK, FILE_MANAGER_METADATA, ...more].filter((sort) => !sort.test(asked));
  return (file) => file !== name && sorts.some((sort) => sort.test(file));
}
