import type { Instant } from '../../core/time.js';
import type { Gesture } from '../../services/mail/gestures.js';
import type { Cursor } from '../../services/mail/read-folder.js';

/** A miss is the reason why a mail from the awaited sender did not match. */
export type Miss = 'terms' | 'auth' | 'sender' | 'away' | 'acknowledgement' | 'bounce' | 'unread' | Gesture;

export interface Memory {
  cursors: Record<string, Cursor>;
  /**
   * These identities belong to matches, possible matches and bounces that have been handled. A moved mail gets a new
   * UID, and would otherwise be reported again.
   */
  known: string[];
  /**
   * The first check put the existing matches into `known`, so later checks can allow for a server clock that is
   * slightly behind without reporting old mail.
   */
  baselined?: true;
  /**
   * Every folder has been read once. Until then, a folder without a cursor may hold mail from just before the watcher
   * was armed.
   */
  complete?: true;
  /** A reply counts even if it arrived before the watcher was armed. */
  looksBack?: true;
  /** Each near miss is stored as the first characters of the mail's identity, under its reason. */
  missed?: Partial<Record<Miss, string[]>>;
  /** The newest near misses are kept by name, newest first. */
  lastMissed?: { from: string; subject: string; at: Instant }[];
  /** The user's mail could not be delivered to these awaited senders. */
  undelivered?: string[];
  /** The last check failed or ran out of time in these folders. */
  stalled?: string[];
  /** The last check ended before it reached these folders, so the next check starts with them. */
  pending?: string[];
}
