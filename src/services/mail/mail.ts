import addressparser from 'nodemailer/lib/addressparser';
import PostalMime, { decodeWords } from 'postal-mime';
import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import { normalAddress } from './addresses.js';
import { type BounceSign, bounceSign, isAcknowledgement, isAwayMessage } from './classify.js';
import { withPunctuation } from './windows-1252.js';

/** A mail with no Message-ID is known by these. Stored identities depend on the list, so it must stay as it is. */
const IDENTIFYING = [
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
const FURTHER = [
  'date',
  'bcc',
  'resent-from',
  'x-ms-exchange-generated-message-source',
  'x-ms-exchange-inbox-rules-loop',
  'x-delivery-context',
  'x-loop',
];
const FURTHER_FIELD = new RegExp(`^(${FURTHER.join('|')}):.*\\r?\\n([ \\t].*\\r?\\n)*`, 'gim');
export const HEADERS = [...IDENTIFYING, ...FURTHER];

/** What a mail's headers say. */
export interface Mail {
  folder: string;
  uid: number;
  arrivedAt: Instant;
  /** The same in every folder that the mail is moved or copied to. */
  identity: string;
  /** The server marks it as sent or as a draft. */
  isOwn: boolean;
  isDraft: boolean;
  /** Its Auto-Submitted says that no person wrote it. */
  isAutomatic: boolean;
  /** Its Precedence is bulk or junk. */
  isBulk: boolean;
  /** Empty unless From has one clear address. */
  sender: string;
  /** The sender, or else every address that From names. */
  claimedSenders: string[];
  recipients: string[];
  to: string[];
  /** Those in To and Cc. */
  addressees: string[];
  blindCopies: string[];
  /** To, Cc and Bcc as a person reads them, with names. */
  addressedTo: string;
  /** Those that a bounce's header gives up on. */
  failedRecipients: string[];
  /** Its Date, unless it arrived before that. A copy may be stored long after the mail was sent. */
  sentAt: Instant;
  subject: string;
  messageId: string | undefined;
  repliesTo: string[];
  authenticationResults: string[];
  isAwayMessage: boolean;
  /** A help desk's "We got your message". */
  isAcknowledgement: boolean;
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

/** One From header with one address, or no sender at all: anything else reads differently to different programs. */
function soleSender(headers: string[]): string | undefined {
  const [header] = headers;
  if (header === undefined || headers.length > 1) return undefined;
  const addresses = addressesIn(header);
  const brackets = header.replace(/"(?:\\.|[^"\\])*"/g, '').split('<').length - 1;
  const bareAddresses = brackets === 0 ? header.replace(/\([^()]*\)/g, '').split('@').length - 1 : 1;
  return addresses.length === 1 && brackets <= 1 && bareAddresses === 1 ? addresses[0] : undefined;
}

/** Gives all the values of a header, topmost first. */
export async function readHeaders(raw: Buffer): Promise<(name: string) => string[]> {
  // Without its Content-Type the library does not go looking for the parts of a body that was not fetched.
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
  const subject = withPunctuation(decoded);
  const messageId = first('message-id') || undefined;
  const mark = messageId ?? `${place.arrivedAt}${raw.toString().replace(FURTHER_FIELD, '')}`;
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
    bounceSign: bounceSign(first, sender, subject),
  };
}
