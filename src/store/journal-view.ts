import fs from 'node:fs';
import { withFile } from '../system/disk.js';
import { linesFrom, parseWanted, tailBefore } from './journal-file.js';
import type { JournalRecord } from './journal-records.js';

/** A view of the journal's lines up to `offset`. The inode and the tail show whether the file is still that journal. */
export interface Folded<View> {
  inode: number;
  offset: number;
  tail: string;
  view: View;
}

/**
 * Makes a function that folds the whole journal into a view. The function remembers how far it has read, so
 * that a process which asks again, such as the page's, pays only for the new lines. Given a `saved` view of the
 * same journal, the function goes on from there instead. With `types`, other records may be left out.
 */
export function journalView<View>(
  empty: () => View,
  apply: (view: View, record: JournalRecord) => void,
  types?: readonly string[],
): (file: string, saved?: Folded<View>) => Folded<View> {
  let last: (Folded<View> & { file: string }) | undefined;
  return (file, saved) => {
    const fresh = { inode: 0, offset: 0, tail: '', view: empty() };
    if (!fs.existsSync(file)) return fresh;
    return withFile(file, 'r', (descriptor) => {
      const inode = fs.fstatSync(descriptor).ino;
      const start = [saved, last?.file === file ? last : undefined].find(
        (each) => each?.inode === inode && each.tail === tailBefore(descriptor, each.offset),
      );
      const isRemembered = !saved || start !== saved;
      if (isRemembered) last = undefined;
      const { view } = start ?? fresh;
      let { offset } = start ?? fresh;
      for (const { text, end } of linesFrom(descriptor, offset)) {
        offset = end;
        const record = parseWanted(text, file, types);
        if (record) apply(view, record);
      }
      const folded = { inode, offset, tail: tailBefore(descriptor, offset), view };
      if (isRemembered) last = { ...folded, file };
      return folded;
    });
  };
}
