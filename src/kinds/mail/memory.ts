import type { Cursor } from '../../services/mail/read-folder.js';

/** Why a mail from the sender did not count. */
export type Miss = 'terms' | 'auth' | 'sender' | 'away' | 'acknowledgement' | 'bounce' | 'unread';

export interface Memory {
  cursors: Record<string, Cursor>;
  /** Matches, maybes and bounces that are dealt with. A mail that is moved gets a new UID, and would be new again. */
  known: string[];
  /** The first look put what was already there into `known`, so the server's clock may be a little behind ours. */
  baselined?: true;
  /** Every folder has been read once. Until then, one without a cursor may hold mail from just before arming. */
  complete?: true;
  /** A reply from before arming counts. Not set for a watcher that was armed when such replies did not. */
  looksBack?: true;
  /** The start of each near miss's identity. */
  missed?: Partial<Record<Miss, string[]>>;
  /** The awaited senders whom the mail will never reach. */
  undelivered?: string[];
  stalled?: string[];
}
