import { count, cut, oneLine } from '../../core/text.js';
import { localDay } from '../../core/zone.js';
import type { Mail } from '../../services/mail/mail.js';
import type { Home } from '../../home/home.js';
import type { Memory, Miss } from './memory.js';

const MAX_COUNTED_MISSES = 500;
const MAX_NAMED_MISSES = 10;
/** An entry keeps this much of its near miss, so the names must leave room for the count of the rest. */
const LONGEST_DESCRIPTION = 500;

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
export function noteMiss(memory: Memory, miss: Miss, mail: Mail, { secrets }: Home): boolean {
  const short = mail.identity.slice(0, 10);
  const noted = memory.missed?.[miss] ?? [];
  if (noted.includes(short)) return false;
  memory.missed = { ...memory.missed, [miss]: [...noted, short].slice(-MAX_COUNTED_MISSES) };
  const tidy = (text: string) => cut(oneLine(secrets.redact(text)), 70);
  const named = { from: tidy(mail.claimedSenders[0] ?? ''), subject: tidy(mail.subject), at: mail.arrivedAt };
  memory.lastMissed = [named, ...(memory.lastMissed ?? [])]
    .sort((a, b) => b.at - a.at)
    .slice(0, MAX_NAMED_MISSES);
  return true;
}

/** Counts the near misses by their reasons, and then names as many as there is room for. */
export function describeMisses({ missed = {}, lastMissed = [] }: Memory, zone: string): string | undefined {
  const counts = Object.entries(WORDING)
    .flatMap(([miss, wording]) => {
      const amount = missed[miss as Miss]?.length ?? 0;
      const prefix = amount === MAX_COUNTED_MISSES ? 'at least ' : '';
      return amount > 0 ? [wording(prefix + count(amount, 'mail'), prefix + amount)] : [];
    })
    .join('; ');
  const names = lastMissed.map(
    ({ from, subject, at }) => `${from}, "${subject}", ${localDay(at, zone).date}`,
  );
  for (; names.length > 0; names.pop()) {
    const rest = Object.values(missed).flat().length - names.length;
    const whole = `${counts}: ${names.join('; ')}${rest > 0 ? `; and ${rest} more` : ''}`;
    if (whole.length <= LONGEST_DESCRIPTION) return whole;
  }
  return counts || undefined;
}
