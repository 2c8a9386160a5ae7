import { UnwritableState } from '../core/errors.js';
import { type Instant, stamp, timeIfValid } from '../core/time.js';
import { isObject } from '../core/values.js';
import { textOr } from '../core/watcher.js';
import { readCache } from '../system/cache-file.js';
import { type Home, saving } from '../home/home.js';

export interface LastSweep {
  at: Instant;
  exitCode: number;
  /** How many due watchers the sweep had no time for. */
  unreached: number;
  /** Why messages did not go, by destination. */
  unsent: Record<string, string>;
  /** Since when quiet hours have held each channel's could-not-check notice. */
  noticeHeldSince: Record<string, Instant>;
  /** Why a channel's replies could not be read. */
  unreadReplies: string[];
  /** Why secrets of channels could not be read. */
  unreadSecrets: string[];
  /** The sweep found no channel in a config that once had a channel. */
  lostChannels: boolean;
  /** Why a later sweep could not save. */
  unsaved?: string;
  /** Why the heartbeat was not taken, and whether that will last until the user changes something. */
  heartbeat: { error: string; lasting: boolean } | undefined;
}

function tableOf<T>(value: unknown, type: string): Record<string, T> {
  const entries = isObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(entries.filter(([, each]) => typeof each === type)) as Record<string, T>;
}

const textsOf = (value: unknown) => Object.values(tableOf<string>({ ...(value as object) }, 'string'));

export function readLastSweep({ files }: Home): LastSweep | undefined {
  const saved = readCache(files.lastSweep);
  const at = timeIfValid(saved?.at);
  if (!saved || at === undefined) return undefined;
  const error = textOr(saved.heartbeat_error, undefined);
  return {
    at,
    exitCode: Number(saved.exit_code),
    unreached: Number(saved.unreached),
    unsent: tableOf(saved.unsent, 'string'),
    noticeHeldSince: tableOf(saved.notice_held_since, 'number'),
    unreadReplies: textsOf(saved.unread_replies),
    unreadSecrets: textsOf(saved.unread_secrets),
    unsaved: textOr(saved.unsaved, undefined),
    lostChannels: saved.lost_channels === true,
    heartbeat: error === undefined ? undefined : { error, lasting: saved.heartbeat_error_lasts === true },
  };
}

export function writeLastSweep({ files, world }: Home, last: LastSweep): void {
  const text = JSON.stringify({
    version: 1,
    at: stamp(last.at),
    exit_code: last.exitCode,
    unreached: last.unreached,
    unsent: last.unsent,
    notice_held_since: last.noticeHeldSince,
    unread_replies: last.unreadReplies,
    unread_secrets: last.unreadSecrets,
    unsaved: last.unsaved,
    lost_channels: last.lostChannels,
    heartbeat_error: last.heartbeat?.error,
    heartbeat_error_lasts: last.heartbeat?.lasting,
  });
  saving(files.lastSweep, () => world.disk.replaceUnflushed(files.lastSweep, `${text}\n`));
}

/** Records for `status` why a sweep could not save, if this one small file can still be written. */
export function noteUnsaved(home: Home, unsaved: string): void {
  const last = readLastSweep(home);
  try {
    if (last && last.unsaved !== unsaved) writeLastSweep(home, { ...last, unsaved });
  } catch (error) {
    if (!(error instanceof UnwritableState)) throw error;
  }
}
