import addressparser from 'nodemailer/lib/addressparser';
import PostalMime, { decodeWords } from 'postal-mime';
import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import { normalAddress } from './addresses.js';
import { type BounceSign, bounceSign, isAcknowledgement, isAwayMessage } from './classify.js';
import { isReadReceipt, mayBeGesture } from './gestures.js';
import { repairWindows1252 } from './windows-1252.js';

/** These headers identify a mail that has no Message-ID. Stored identities depend on this list, so do not change it. */
const IDENTITY_HEADERS = [
  'from',
  'to',
  'cc',
  'delivered-to',
  'subject',
  'message-id',
  'in-reply-to',
  'references',
  'content-type',
  'return-path',
  'auto-submitted',
  'precedence',
  'x-autoreply',
  'x-autorespond',
  'x-failed-recipients',
  'authentication-results',
];
const OTHER_HEADERS = [
  'date',
  'bcc',
  'resent-from',
  'x-ms-exchange-generated-message-source',
  'x-ms-exchange-inbox-rules-loop',
  'x-delivery-context',
  'x-loop',
  'content-disposition',
];
const OTHER_HEADER_LINES = new RegExp(`^(${OTHER_HEADERS.join('|')}):.*\\r?\\n([ \\t].*\\r?\\n)*`, 'gim');
export const HEADERS = [...IDENTITY_HEADERS, ...OTHER_HEADERS];

const OUR_MESSAGE_ID = /^<e-[0-9a-z-]{10,}(\.r[0-9a-f]{24})?@/;

/** A `Mail` holds the facts that are known from a mail's headers and flags, without its body. */
export interface Mail {
  folder: string;
  uid: number;
  arrivedAt: Instant;
  /** The identity stays the same when the mail is moved or copied to another folder. */
  identity: string;
  /** The server marks the mail as sent or as a draft. */
  isOwn: boolean;
  isDraft: boolean;
  /** The Auto-Submitted header says that no person wrote the mail. */
  isAutomatic: boolean;
  /** The Precedence header is "bulk" or "junk". */
  isBulk: boolean;
  /** The sender is empty unless the From header has exactly one clear address. */
  sender: string;
  /** This list holds the sender or, if the sender is unclear, every address in the From header. */
  claimedSenders: string[];
  recipients: string[];
  to: string[];
  /** These addresses come from To and Cc. */
  addressees: string[];
  blindCopies: string[];
  /** This text holds To, Cc and Bcc as a person reads them, with display names. */
  addressedTo: string;
  /** A bounce lists these addresses in its X-Failed-Recipients header. */
  failedRecipients: string[];
  /** This time is the earlier of the Date header and the arrival. A copy may be stored long after the mail was sent. */
  sentAt: Instant;
  subject: string;
  messageId: string | undefined;
  repliesTo: string[];
  authenticationResults: string[];
  isAwayMessage: boolean;
  /** The mail is a help desk's automatic "We got your message". */
  isAcknowledgement: boolean;
  isReadReceipt: boolean;
  /** Only the mail's parts can show whether it is a reaction or a calendar's answer. */
  mayBeGesture: boolean;
  /** The Message-ID has the form that an `email` channel gives its messages. */
  hasWatchersId: boolean;
  bounceSign: BounceSign;
}

export function bareId(messageId: string | undefined): string | undefined {
  return (/<([^<>]+)>/.exec(messageId ?? '')?.[1] ?? messageId)?.trim() || undefined;
}

function addressesIn(header: string): string[] {
  return addressparser(header, { flatten: true }).flatMap(({ address }) =>
    address.includes('@') ? [normalAddress(address)] : [],
  );
}

/**
 * Returns the sender only if there is one From header with one address. Mail programs disagree about the sender of any
 * other mail.
 */
function soleSender(headers: string[]): string | undefined {
  const [header] = headers;
  if (header === undefined || headers.length > 1) return undefined;
  const addresses = addressesIn(header);
  const brackets = header.replace(/"(?:\\.|[^"\\])*"/g, '').split('<').length - 1;
  const bareAddresses = brackets === 0 ? header.replace(/\([^()]*\)/g, '').split('@').length - 1 : 1;
  return addresses.length === 1 && brackets <= 1 && bareAddresses === 1 ? addresses[0] : undefined;
}

/** Parses raw headers, and returns a function that gives all the values of a header, topmost first. */
export async function readHeaders(raw: Buffer): Promise<(name: string) => string[]> {
  // Content-Type is renamed so that postal-mime does not look for the parts of a body that was not fetched.
  const { headers } = await PostalMime.parse(raw.toString().replace(/^content-type:/gim, 'x-content-type:'));
  return (name) => {
    const wanted = name === 'content-type' ? 'x-content-type' : name;
    return headers.filter(({ key }) => key === wanted).map(({ value }) => value);
  };
}

export async function parseHeaders(
  raw: Buffer,
  place: Pick<Mail, 'folder' | 'uid' | 'arrivedAt' | 'isOwn' | 'isDraft'>,
): Promise<Mail> {
  const all = await readHeaders(raw);
  const first = (name: string) => all(name)[0] ?? '';
  const sender = soleSender(all('from')) ?? '';
  const decoded = decodeWords(first('subject'));
  const subject = repairWindows1252(decoded);
  const messageId = first('message-id') || undefined;
  const mark = messageId ?? `${place.arrivedAt}${raw.toString().replace(OTHER_HEADER_LINES, '')}`;
  return {
    ...place,
    identity: digest([sender, decoded, mark].join('\n')),
    sender,
    claimedSenders: sender
      ? [sender]
      : all('from')
          .flatMap((from) => from.split(/[\s<>(),;:"]+/))
          .filter((word) => word.includes('@'))
          .map(normalAddress),
    recipients: ['to', 'cc', 'delivered-to'].flatMap(all).flatMap(addressesIn),
    to: all('to').flatMap(addressesIn),
    addressees: ['to', 'cc'].flatMap(all).flatMap(addressesIn),
    blindCopies: all('bcc').flatMap(addressesIn),
    addressedTo: decodeWords(['to', 'cc', 'bcc'].flatMap(all).join(', ')),
    failedRecipients: all('x-failed-recipients').flatMap(addressesIn),
    sentAt: Math.min(place.arrivedAt, Date.parse(first('date')) || Infinity),
    subject,
    messageId,
    repliesTo: `${first('in-reply-to')} ${first('references')}`.match(/[^\s<>,]+/g) ?? [],
    authenticationResults: all('authentication-results'),
    isAutomatic: all('auto-submitted').some((value) => !/^no\b/i.test(value)),
    isBulk: /^(bulk|junk)\b/i.test(first('precedence')),
    isAcknowledgement: isAcknowledgement(first),
    isAwayMessage: isAwayMessage(first, sender, subject),
    isReadReceipt: isReadReceipt(first('content-type')),
    mayBeGesture: mayBeGesture(first('content-type'), first('content-disposition')),
    hasWatchersId: OUR_MESSAGE_ID.test(messageId ?? ''),
    bounceSign: bounceSign(first, sender, subject),
  };
}
