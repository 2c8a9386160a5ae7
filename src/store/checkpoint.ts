import { digest } from '../core/ids.js';
import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import { clearKilledSave } from '../system/disk.js';
import { readText } from '../system/read-text.js';
import type { Home } from '../home/home.js';
import type { PackedSummary } from './journal-records.js';
import { JournalSummary, pack, unpack } from './journal-summary.js';
import { migrateSummary } from './migrate.js';

/** An offset in the journal, with the bytes before the offset to show whether the file is still the same journal. */
export interface Position {
  offset: number;
  tail: string;
}

/**
 * A saved summary, which spares a sweep from reading the whole journal. It can be rebuilt from the journal,
 * except for the latest retries.
 */
export interface Checkpoint {
  position: Position;
  summary: JournalSummary;
}

/** The digest comes first and covers the rest, so that a file with any wrong byte is rejected. */
const SEALED = /^\{"digest":"(\w+)",/;

export function sealed(content: object): string {
  const rest = JSON.stringify(content).slice(1);
  return `{"digest":"${digest(rest)}",${rest}`;
}

/** Reads a file that `sealed` made. A file that is damaged in any way counts as missing. */
export function readSealed<Content, T>(file: string, parse: (content: Content) => T): T | undefined {
  try {
    const text = readText(file, MAX_REGISTRY_BYTES) ?? '';
    const [seal = '', expected] = SEALED.exec(text) ?? [];
    return digest(text.slice(seal.length)) === expected ? parse(JSON.parse(text) as Content) : undefined;
  } catch {
    return undefined;
  }
}

export const readCheckpoint = ({ files }: Home): Checkpoint | undefined =>
  readSealed(files.checkpoint, (saved: { position: Position; summary: PackedSummary }) => {
    const summary = unpack(migrateSummary(saved.summary));
    return summary && { position: saved.position, summary };
  });

export function writeCheckpoint(
  { files, world }: Home,
  { position, summary }: Checkpoint,
  { flush = false } = {},
): void {
  const text = sealed({ position, summary: pack(summary) });
  if (flush) world.disk.replace(files.checkpoint, text);
  else world.disk.replaceUnflushed(files.checkpoint, text);
  clearKilledSave(files.checkpoint);
}
