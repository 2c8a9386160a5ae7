import { count } from '../../core/text.js';
import type { Mail } from '../../services/mail/mail.js';
import type { Memory, Miss } from './memory.js';

const MAX_COUNTED_MISSES = 500;

const WORDING: Record<Miss, (mails: string, amount: string) => string> = {
  terms: (mails) => `${mails} from them did not match`,
  auth: (_, amount) => `${amount} failed require_auth`,
  sender: (mails) => `${mails} named them in a From that has no one clear address`,
  away: (mails, amount) =>
    `${mails} from them counted as ${amount === '1' ? 'an away message' : 'away messages'} (auto_replies lets those match)`,
  acknowledgement: (mails) => `${mails} only acknowledged yours (auto_replies lets those match)`,
  reaction: (mails) => `${mails} only reacted with an emoji (auto_replies lets those match)`,
  calendar: (mails) => `${mails} only answered a calendar invitation (auto_replies lets those match)`,
  receipt: (mails, amount) =>
    `${mails} counted as ${amount === '1' ? 'a read receipt or delivery receipt' : 'read receipts or delivery receipts'}`,
  bounce: (mails, amount) => `${mails} from them counted as ${amount === '1' ? 'a bounce' : 'bounces'}`,
  unread: (mails) => `${mails} from them could not be read`,
};

/** Counts a near miss once, even if the mail is moved. Returns false if the mail has been counted before. */
export function noteMiss(memory: Memory, miss: Miss, { identity }: Mail): boolean {
  const short = identity.slice(0, 10);
  const noted = memory.missed?.[miss] ?? [];
  if (noted.includes(short)) return false;
  memory.missed = { ...memory.missed, [miss]: [...noted, short].slice(-MAX_COUNTED_MISSES) };
  return true;
}

export function describeMisses(memory: Memory): string | undefined {
  const sentences = Object.entries(WORDING).flatMap(([miss, wording]) => {
    const amount = memory.missed?.[miss as Miss]?.length ?? 0;
    const prefix = amount === MAX_COUNTED_MISSES ? 'at least ' : '';
    return amount > 0 ? [wording(prefix + count(amount, 'mail'), prefix + amount)] : [];
  });
  return sentences.join('; ') || undefined;
}
