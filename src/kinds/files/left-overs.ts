import { PARTIAL } from './downloads.js';

/** What an office program keeps beside a document that is open. */
const LOCK = /\/(~\$|\.~lock\.)[^/]*$/;
/** What a file manager leaves in a directory that was looked at. */
const LITTER = /\/(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.directory)$/i;

/** Tells the files that programs make for themselves. A sort that the path or pattern itself names is wanted. */
export function leftOversOf(name: string, ...more: RegExp[]): (file: string) => boolean {
  const asked = name.replaceAll('\\', '');
  const sorts = [PARTIAL, LOCK, LITTER, ...more].filter((sort) => !sort.test(asked));
  return (file) => file !== name && sorts.some((sort) => sort.test(file));
}
