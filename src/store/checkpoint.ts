import { digest } from '../core/ids.js';
import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import { readText } from '../system/read-text.js';
import type { Home } from './home.js';
import type { PackedSummary } from './journal-records.js';
import { JournalSummary, pack, unpack } from './journal-summary.js';
import { migrateSummary } from './migrate.js';

/** A place in the journal, with the bytes before it to tell whether it is still the same journal. */
export interface Position {
  offset: number;
  tail: string;
}

/** Spares a sweep from reading all that ever happened. The journal can make it again, but for the latest retries. */
export interface Checkpoint {
  position: Position;
  summary: JournalSummary;
}

/** The digest comes first and covers the rest, so that a checkpoint which is wrong in any byte is not believed. */
const SEALED = /^\{"digest":"(\w+)",/;

export function readCheckpoint({ files }: Home): Checkpoint | undefined {
  try {
    const text = readText(files.checkpoint, MAX_REGISTRY_BYTES) ?? '';
    const [seal = '', expected] = SEALED.exec(text) ?? [];
    if (digest(text.slice(seal.length)) !== expected) return undefined;
    const saved = JSON.parse(text) as { position: Position; summary: PackedSummary };
    const summary = unpack(migrateSummary(saved.summary));
    return summary && { position: saved.position, summary };
  } catch {
    return undefined;
  }
}

export function writeCheckpoint(
  { files, world }: Home,
  { position, summary }: Checkpoint,
  { flush = false } = {},
): void {
  const rest = JSON.stringify({ position, summary: pack(summary) }).slice(1);
  const text = `{"digest":"${digest(rest)}",${rest}`;
  if (flush) world.disk.replace(files.checkpoint, text);
  else world.disk.replaceUnflushed(files.checkpoint, text);
}
