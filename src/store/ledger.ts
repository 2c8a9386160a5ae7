import fs from 'node:fs';
import { codeOf, DamagedState, UserError, withLabel } from '../core/errors.js';
import { formatJson, parseJson } from '../core/json.js';
import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import { LEDGER_VERSION, type Loop } from '../core/loop.js';
import { repeatOf } from '../core/occurrences.js';
import { quoted } from '../core/text.js';
import { parseTime, timeIfValid } from '../core/time.js';
import { isObject } from '../core/values.js';
import { checkZone } from '../core/zone.js';
import { newerFormat, saving, type Home } from '../home/home.js';
import { schemaProblems } from '../home/schema-problems.js';
import { readCacheValue } from '../system/cache-file.js';
import { readText } from '../system/read-text.js';

export interface Ledger {
  version: number;
  loops: Loop[];
}

const READERS = [
  ['due', parseTime],
  ['repeat_from', parseTime],
  ['repeat_every', (words: string) => repeatOf({ repeat_every: words })],
  ['due_zone', checkZone],
] as const;

function parseLedger(text: string, file: string): Ledger {
  const value = parseJson(text, file);
  if (isObject(value) && typeof value.version === 'number' && value.version > LEDGER_VERSION)
    throw newerFormat(file, value.version);
  const [problem] = schemaProblems('ledger', value, '');
  if (problem) throw new UserError(`${file}: ${problem.text}`);
  const ledger = value as Ledger;
  const ids = new Set<string>();
  for (const loop of ledger.loops) {
    if (ids.has(loop.id)) throw new UserError(`${file}: the id ${quoted(loop.id)} is used twice.`);
    ids.add(loop.id);
    for (const [key, read] of READERS) {
      const text = loop[key];
      if (text) withLabel(`${file}: ${key} of ${quoted(loop.id)}`, () => read(text));
    }
    loop.notes ??= [];
  }
  return ledger;
}

export function readLedger({ files }: Home): Ledger {
  try {
    const text = readText(files.ledger, MAX_REGISTRY_BYTES);
    return text === undefined ? { version: LEDGER_VERSION, loops: [] } : parseLedger(text, files.ledger);
  } catch (error) {
    throw error instanceof UserError
      ? new DamagedState(`${error.message} The ledger is not written to until that is mended.`)
      : error;
  }
}

const byId = ({ loops }: Ledger) => new Map(loops.map((loop) => [loop.id, loop]));

/** Returns the loops by id, or the error if the ledger is damaged, since a damaged ledger must stop no watcher. */
export function loopsOrDamage(home: Home): Map<string, Loop> | DamagedState {
  try {
    return byId(readLedger(home));
  } catch (error) {
    if (error instanceof DamagedState) return error;
    throw error;
  }
}

export type Loops = ReadonlyMap<string, Loop>;

/** Returns the loops by id, or no loops if the ledger is damaged. The could-not-check notice reports the damage. */
export function readableLoops(home: Home): Loops {
  const loops = loopsOrDamage(home);
  return loops instanceof Map ? loops : new Map();
}

/** Whether `linked_loop` means a loop of our ledger, and not one in the user's own tool. */
export function usesOwnLedger({ settings }: Pick<Home, 'settings'>): boolean {
  return settings.ledger !== null && settings.ledger.command === undefined;
}

/** Replaces the ledger. The caller must hold the state lock. */
export function writeLedger(home: Home, ledger: Ledger): void {
  const { files, world } = home;
  const text = formatJson(ledger);
  // A last good copy that shows a loss is kept until the loss has been reported.
  const keepsCopy = lossesOfLedger(home).length > 0;
  saving(files.ledger, () => world.disk.replace(files.ledger, `${text}\n`));
  if (!keepsCopy) copyAsLastGood(home, text);
}

const copiedLoops = ({ files }: Home): unknown[] => {
  const copy = readCacheValue(files.lastGoodLedger, MAX_REGISTRY_BYTES);
  return isObject(copy) && Array.isArray(copy.loops) ? copy.loops : [];
};

/** An open loop that left the ledger without being closed, or whose dates went back to older values. */
export interface LedgerLoss {
  title: string;
  lost: 'loop' | 'date';
}

/** The open loops and date changes that the last good copy has and `loops` lacks. */
function missingFrom(home: Home, loops: ReadonlyMap<string, Loop>): LedgerLoss[] {
  const datedAt = ({ dated_at: at }: { dated_at?: unknown }) => timeIfValid(at) ?? 0;
  return copiedLoops(home).flatMap((copied): LedgerLoss[] => {
    if (!isObject(copied) || copied.status !== 'open') return [];
    const [title, loop] = [String(copied.title), loops.get(String(copied.id))];
    if (!loop) return [{ title, lost: 'loop' }];
    return loop.status === 'open' && datedAt(loop) < datedAt(copied) ? [{ title, lost: 'date' }] : [];
  });
}

/**
 * Whether the last good copy is newer than the ledger. This compares ctimes, which unlike mtimes also move when
 * an old file is put back.
 */
function isCopied({ files }: Home): boolean {
  const changedAt = (file: string) => (fs.existsSync(file) ? fs.statSync(file).ctimeMs : undefined);
  const [ledger, copy] = [changedAt(files.ledger), changedAt(files.lastGoodLedger)];
  return ledger === undefined ? copy === undefined : ledger < (copy ?? 0);
}

/** What the ledger has lost since we last wrote it, as when a stale copy was saved over the file. */
export function lossesOfLedger(home: Home): LedgerLoss[] {
  const loops = isCopied(home) ? undefined : loopsOrDamage(home);
  return loops instanceof Map ? missingFrom(home, loops) : [];
}

/**
 * Renews the last good copy, when somebody else wrote the ledger or the copy is gone. The caller must hold the
 * state lock.
 */
export function refreshLastGoodLedger(home: Home): void {
  if (isCopied(home) || !fs.existsSync(home.files.ledger)) return;
  try {
    const ledger = readLedger(home);
    if (missingFrom(home, byId(ledger)).length === 0) copyAsLastGood(home, formatJson(ledger));
  } catch (error) {
    if (!(error instanceof DamagedState)) throw error;
  }
}

function copyAsLastGood({ files, world }: Home, text: string): void {
  try {
    world.disk.replaceUnflushed(files.lastGoodLedger, `${text}\n`);
  } catch (error) {
    // The ledger itself is safe, and the older copy is still whole.
    if (!codeOf(error)) throw error;
  }
}
