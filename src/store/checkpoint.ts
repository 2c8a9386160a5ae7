import fs from 'node:fs';
import type { Home } from './home.js';
import { JOURNAL_VERSION } from './journal-records.js';
import { Standing } from './standing.js';

/** A place in the journal, with the bytes before it to tell whether it is still the same journal. */
export interface Position {
  offset: number;
  tail: string;
}

/** Spares a sweep from reading all that ever happened. It is only a cache: the journal can always make it again. */
export interface Checkpoint {
  position: Position;
  standing: Standing;
}

export function readCheckpoint({ files }: Home): Checkpoint | undefined {
  try {
    const saved = JSON.parse(fs.readFileSync(files.checkpoint, 'utf8')) as {
      version: number;
      position: Position;
      standing: Record<string, unknown>;
    };
    if (saved.version !== JOURNAL_VERSION || !Number.isInteger(saved.position.offset)) return undefined;
    const standing = new Standing();
    for (const [key, empty] of Object.entries(standing)) {
      const value = saved.standing[key];
      if (value === undefined) return undefined;
      Object.assign(standing, {
        [key]: empty instanceof Map ? new Map(value as [string, unknown][]) : value,
      });
    }
    return { position: saved.position, standing };
  } catch {
    return undefined;
  }
}

export function writeCheckpoint({ files, world }: Home, { position, standing }: Checkpoint): void {
  const fields = Object.entries(standing).map(([key, value]: [string, unknown]) => [
    key,
    value instanceof Map ? [...value] : value,
  ]);
  world.disk.jot(
    files.checkpoint,
    JSON.stringify({ version: JOURNAL_VERSION, position, standing: Object.fromEntries(fields) as unknown }),
  );
}
