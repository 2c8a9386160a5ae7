// `pings.json` holds the latest pings of each name, from which each `ping` watcher reads what is new to it.

import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import { cut, oneLine } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { isObject, own } from '../core/values.js';
import { saving, type Home } from '../home/home.js';
import { readCacheValue } from '../system/cache-file.js';

export interface Ping {
  /** Grows from ping to ping. The number starts from the time, so that it still grows after the file was lost. */
  seq: number;
  at: Instant;
  code: string;
  text: string;
  isLocal?: true;
}

export interface Pings {
  byName: Record<string, Ping[]>;
  /** How far the topic has been read, and when. `sent` is the server's time of the message `since`, in seconds. */
  read?: { topic: string; since: string; sent?: number; at: Instant; skew: number };
  /** Up to this time, the server may have forgotten pings that nobody had read. */
  blindUntil?: Instant;
  /** The unknown names that have been reported, and when the last of them was. */
  strays?: { names: string[]; at: Instant };
}

export const MOST_PINGS = 20;
const LONGEST_TEXT = 500;
export const PING_NAME = /^[\w][\w.:/@-]{0,99}$/;
const BARE_CODE = /^\s+(1?\d?\d|2[0-4]\d|25[0-5]|fail|failed|failure|error)\s*$/i;

/** Reads "NAME [code=N] [TEXT]". */
export function parsePing(words: string): Pick<Ping, 'code' | 'text'> & { name: string } {
  const [, name = '', rest = ''] = /^\s*(\S*)(.*)$/s.exec(words) ?? [];
  // A failure must not pass for a success because its code stands in another place, or has no `code=`.
  const [whole = '', code = '0'] = /\s(?:code|exit)=(\S*)/i.exec(rest) ?? BARE_CODE.exec(rest) ?? [];
  const text = rest.replace(whole, '').trim();
  return { name: name.toLowerCase(), code: /^0+$/.test(code) ? '0' : cut(code, 20), text };
}

export function readPings({ files }: Home): Pings {
  const saved = readCacheValue(files.pings, MAX_REGISTRY_BYTES);
  return isObject(saved) && isObject(saved.byName) ? (saved as unknown as Pings) : { byName: {} };
}

export const pingsNamed = ({ byName }: Pings, name: string): Ping[] =>
  own(byName, `${name.toLowerCase()} `) ?? [];

/** Adds a ping. A flood of good pings cannot push out the last that failed. */
export function addPing(pings: Pings, name: string, ping: Omit<Ping, 'seq'>, home: Home): void {
  const earlier = pingsNamed(pings, name);
  const seq = Math.max(home.world.now(), (earlier.at(-1)?.seq ?? 0) + 1);
  const text = cut(oneLine(home.secrets.redact(ping.text)), LONGEST_TEXT);
  const all = [...earlier, { ...ping, code: oneLine(ping.code), text, seq }];
  const failed = all.findLast(({ code }) => code !== '0');
  // The space keeps a name such as __proto__ an ordinary key.
  pings.byName[`${name} `] = all.filter((each, index) => each === failed || index >= all.length - MOST_PINGS);
}

/** The caller must hold the state lock. */
export function savePings(home: Home, pings: Pings): void {
  saving(home.files.pings, () => home.world.disk.replace(home.files.pings, `${JSON.stringify(pings)}\n`));
}

/** The name that an entry awaits, if it is an active `ping` watcher. The entry need not have been validated. */
export const awaitedPing = (entry: unknown): string[] =>
  isObject(entry) && entry.kind === 'ping' && entry.status === 'active' && isObject(entry.config)
    ? [String(entry.config.name).toLowerCase()]
    : [];
