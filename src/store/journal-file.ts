import fs from 'node:fs';
import { MAX_RECORD_BYTES, MIB } from '../core/limits.js';
import { isObject } from '../core/values.js';
import { FORMAT } from '../core/watcher.js';
import { newerFormat } from '../home/home.js';
import { openRegular, readAt } from '../system/disk.js';
import type { JournalRecord } from './journal-records.js';
import { isWhole } from './journal-shapes.js';
import { hasOldMark, isObsolete, migrateRecord, summaryFromFormat3 } from './migrate.js';

const NEWLINE = 10;
const TAIL_BYTES = 256;

export interface JournalLine {
  /** The line's text, or only its start if the line is over the size limit. */
  text: string;
  /** The offset after the line's newline. */
  end: number;
}

/**
 * Reads the bytes before an offset, which show a reader whether the file is still the journal that it read
 * before.
 */
export function tailBefore(descriptor: number, offset: number): string {
  const length = Math.min(offset, TAIL_BYTES);
  return readAt(descriptor, offset - length, length).toString('base64');
}

/** How a line ends that counts only together with the lines after it. */
const MORE = ',"more":true}';

/** Yields the lines from an offset on, except for a last line or group of lines that is being written or was torn. */
export function* linesFrom(descriptor: number, offset: number): Generator<JournalLine> {
  const group: JournalLine[] = [];
  for (const line of wholeLinesFrom(descriptor, offset)) {
    if (line.text.endsWith(MORE)) group.push(line);
    else {
      if (group.length > 0) yield* group.splice(0);
      yield line;
    }
  }
}

function* wholeLinesFrom(descriptor: number, offset: number): Generator<JournalLine> {
  const { size } = fs.fstatSync(descriptor);
  let unfinished: Buffer[] = [];
  for (let position = offset; position < size;) {
    const chunk = readAt(descriptor, position, Math.min(MIB, size - position));
    if (chunk.length === 0) return;
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const text =
        unfinished.length > 0
          ? Buffer.concat([...unfinished, chunk.subarray(start, end)]).toString()
          : chunk.toString('utf8', start, end);
      start = end + 1;
      yield { text, end: position + start };
      unfinished = [];
    }
    if (unfinished.length * MIB < MAX_RECORD_BYTES) unfinished.push(chunk.subarray(start));
    position += chunk.length;
  }
}

/** Parses a line of the journal, or returns undefined if the line is damaged. */
export function parseRecord(text: string, file: string): JournalRecord | undefined {
  let record: unknown;
  try {
    // Trimming takes away an editor's byte order mark.
    record = JSON.parse(text.trim());
  } catch {
    return undefined;
  }
  if (!isObject(record) || typeof record.v !== 'number') return undefined;
  if (record.v > FORMAT) throw newerFormat(file, record.v);
  if (isObsolete(record)) return { v: FORMAT, at: String(record.at), seq: 0, type: 'obsolete' };
  if (record.v === 3 && isObject(record.summary)) record.summary = summaryFromFormat3(record.summary);
  return isWhole(record) ? migrateRecord(record as JournalRecord) : undefined;
}

export function* allTexts(file: string): Generator<string> {
  if (!fs.existsSync(file)) return;
  const descriptor = openRegular(file, 'r');
  try {
    for (const { text } of linesFrom(descriptor, 0)) yield text;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Every line of the journal, for the commands that show or prune history. */
export function* allLines(file: string): Generator<{ text: string; record: JournalRecord | undefined }> {
  for (const text of allTexts(file)) yield { text, record: parseRecord(text, file) };
}

/** How each line that we write begins. */
const HEAD = /^\{"v":[1-4],"at":"[^"]*","type":"(\w+)"/;

/** Parses a line, unless its start shows a type that is not in `types`. Most lines are skipped that way. */
export function parseWanted(
  text: string,
  file: string,
  types?: readonly string[],
): JournalRecord | undefined {
  const type = types && HEAD.exec(text)?.[1];
  return type && !types.includes(type) && !hasOldMark(text) ? undefined : parseRecord(text, file);
}

/** Yields the journal's records. With `types`, records of other types may be left out. */
export function* allRecords(
  file: string,
  types?: readonly JournalRecord['type'][],
): Generator<JournalRecord> {
  for (const text of allTexts(file)) {
    const record = parseWanted(text, file, types);
    if (record) yield record;
  }
}
