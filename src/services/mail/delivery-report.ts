import { normalAddress } from './addresses.js';
import type { Body } from './body.js';
import type { Mail } from './mail.js';

/** A delivery report holds the facts that a bounce states. */
export interface DeliveryReport {
  /** These Message-IDs, in lower case, identify the mail that bounced. */
  about: string[];
  /** The returned mail refers to these Message-IDs. */
  thread: string[];
  /** Delivery to these addresses has failed permanently. */
  failed: string[];
  /** The mail system is still trying to deliver the mail. */
  isDelayed: boolean;
  /** The receiving server gave this reason for the failure or delay. */
  reason?: string;
}

const RETURNED_ID = /(?<![\w-])(?:x-original-)?message-id:\s*<([^\s<>]+)>/gi;
const REFERENCES = /\b(?:in-reply-to|references):(?:\s*<[^\s<>]+>)+/gi;
const RETURNED_MAIL = /\b(return-path|received|message-id): |copy of the message|original message/;
const ADDRESS = /[^\s<>()[\],;:"']{1,64}@[a-z\d.-]{1,255}[a-z\d]/g;
const PERMANENT_FAILURE =
  /\bpermanent(ly)? (error|fail|fatal)|\bgiven up\b|\b5\d\d[ :-]+#?5\.\d{1,3}\.\d{1,3}\b/;
const STILL_TRYING =
  /\b(delayed|warning only|will (be )?retr(y|ied)|still being retried|not yet been delivered)\b/;
const MAX_LEAD_LENGTH = 16 * 1024;

/** Parses the per-recipient field groups of an RFC 3464 delivery status. */
function recipientGroups(report: string) {
  return report
    .replace(/\r?\n[ \t]+(?=\S)/g, ' ')
    .split(/\n\s*\n/)
    .map((group) => {
      const value = (name: string) =>
        new RegExp(`^${name}:(?:[\\w -]+;)? *(.*)`, 'im').exec(group)?.[1]?.trim();
      const addresses = [value('original-recipient'), value('final-recipient')].flatMap((address) =>
        address ? [normalAddress(address.replace(/^<|>$/g, ''))] : [],
      );
      const action = /^\w+/.exec(value('action') ?? '')?.[0].toLowerCase();
      return { addresses, action, reason: value('diagnostic-code') ?? value('status') };
    })
    .filter(({ addresses, action }) => addresses.length > 0 && action);
}

/** Parses a bounce. Returns undefined for a read receipt or a report of successful delivery. */
export function deliveryReport(mail: Mail, body: Body): DeliveryReport | undefined {
  if (mail.isReadReceipt || body.types.some((type) => /disposition-notification|feedback-report/.test(type)))
    return undefined;
  const quoted = Array.from(`${body.report}\n${body.text}`.matchAll(RETURNED_ID), ([, id = '']) => id);
  const returned = [...body.enclosedIds, ...quoted];
  // Only the last reference names the mail that bounced. The other references name earlier mails in the thread.
  const about = (returned.length > 0 ? returned : mail.repliesTo.slice(-1)).map((id) => id.toLowerCase());
  const references = Array.from(
    `${body.report}\n${body.text}`.matchAll(REFERENCES),
    ([ids]) => ids.match(/(?<=<)[^\s<>]+/g) ?? [],
  );
  const thread = [...references.flat(), ...body.enclosedParents, ...mail.repliesTo].map((id) =>
    id.toLowerCase(),
  );

  const groups = recipientGroups(body.report);
  if (groups.length > 0) {
    const failed = groups.filter(({ action }) => action === 'failed');
    const [first] = [...failed, ...groups.filter(({ action }) => action === 'delayed')];
    const addresses = failed.flatMap((group) => group.addresses);
    return (
      first && { about, thread, failed: addresses, isDelayed: failed.length === 0, reason: first.reason }
    );
  }
  if (mail.failedRecipients.length > 0)
    return { about, thread, failed: mail.failedRecipients, isDelayed: false };
  // The returned mail names all of its recipients, so only the text above the returned mail shows which recipients
  // failed.
  const [lead = ''] = body.text.slice(0, MAX_LEAD_LENGTH).split(RETURNED_MAIL, 1);
  const isDelayed = STILL_TRYING.test(lead);
  const failed = !isDelayed && PERMANENT_FAILURE.test(lead) ? (lead.match(ADDRESS) ?? []) : [];
  return { about, thread, failed: failed.map(normalAddress), isDelayed };
}
