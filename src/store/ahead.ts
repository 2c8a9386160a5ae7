// `ahead.json` records what has been left with a server, to be delivered while this machine may be off.

import fs from 'node:fs';
import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import type { NewEvent, WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import { isObject, own } from '../core/values.js';
import { saving, type Home } from '../home/home.js';
import { readCacheValue } from '../system/cache-file.js';
import { withStateLock } from './lock.js';

/** A message that the server may have. It is recorded before it is handed over, and forgotten after it is withdrawn. */
export interface Left {
  /** When the server is to deliver the message. */
  at: Instant;
  /** What the server is known to have. Without a digest, a hand-over or a withdrawal is unfinished. */
  digest?: string;
  /** The event that the message stands for. The alarm has none. */
  event?: WatcherEvent;
}

export interface Ahead {
  /** Whether the server could deliver later when it was last asked, and a digest of the settings that led there. */
  trial?: { at: Instant; isPossible: boolean; settings: string };
  /** By sequence. */
  left: Record<string, Left>;
}

function readAll({ files }: Home): Record<string, Ahead | undefined> {
  const saved = readCacheValue(files.ahead, MAX_REGISTRY_BYTES);
  return isObject(saved) ? (saved as Record<string, Ahead>) : {};
}

export function readAhead(home: Home, channel: string): Ahead {
  const saved = own(readAll(home), channel);
  return isObject(saved?.left) ? saved : { left: {} };
}

export async function saveAhead(home: Home, channel: string, ahead: Ahead): Promise<void> {
  const { files, world } = home;
  await withStateLock(home, () =>
    saving(files.ahead, () =>
      world.disk.replace(files.ahead, `${JSON.stringify({ ...readAll(home), [channel]: ahead })}\n`),
    ),
  );
}

/** The channels whose server may deliver later, or may still have something from when it did. */
export const aheadChannels = (home: Home) =>
  [...home.settings.channels].flatMap(([name, config]) =>
    config?.type === 'ntfy' && (config.ahead !== false || fs.existsSync(home.files.ahead)) ? name : [],
  );

/** Names the date that an event is for, in the same way before the event is raised and after. */
export function dateKeyOfEvent({
  type,
  loop,
  lead,
  setAt,
  watchers: [watcher],
}: NewEvent): string | undefined {
  if (loop && type === 'ledger') return `${loop.id} ${loop.due} ${lead}`;
  return type === 'triggered' && setAt ? `${watcher?.id} ${String(watcher?.data.date)}` : undefined;
}

/** The dates that each channel's server may deliver, as "CHANNEL DATE-KEY". */
export function datesLeft(home: Home): Set<string> {
  return new Set(
    aheadChannels(home).flatMap((channel) =>
      Object.values(readAhead(home, channel).left).flatMap(({ event }) =>
        event ? `${channel} ${dateKeyOfEvent(event)}` : [],
      ),
    ),
  );
}
