import fs from 'node:fs';
import { withFile } from '../system/disk.js';
import { linesFrom, parseWanted, tailBefore } from './journal-file.js';
import type { JournalRecord } from './journal-records.js';

interface Read<View> {
  file: string;
  inode: number;
  offset: number;
  tail: string;
  view: View;
}

/**
 * Makes a function that folds the whole journal into a view. The function remembers how far it has read, so
 * that a process which asks again, such as the page's, pays only for the new lines. With `types`, other records
 * may be left out.
 */
export function journalView<View>(
  empty: () => View,
  apply: (view: View, record: JournalRecord) => void,
  types?: readonly string[],
): (file: string) => View {
  let last: Read<View> | undefined;
  return (file) => {
    if (!fs.existsSync(file)) return empty();
    return withFile(file, 'r', (descriptor) => {
      const inode = fs.fstatSync(descriptor).ino;
      const isSameJournal =
        last?.file === file && last.inode === inode && last.tail === tailBefore(descriptor, last.offset);
      const read = last && isSameJournal ? last : { file, inode, offset: 0, tail: '', view: empty() };
      last = undefined;
      for (const { text, end } of linesFrom(descriptor, read.offset)) {
        read.offset = end;
        const record = parseWanted(text, file, types);
        if (record) apply(read.view, record);
      }
      last = { ...read, tail: tailBefore(descriptor, read.offset) };
      return read.view;
    });
  };
}
