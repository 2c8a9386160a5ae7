import { SECOND } from '../../core/duration.js';
import { folded } from '../../core/text.js';
import { type Instant, parseTime, wholeSeconds } from '../../core/time.js';
import { isParty, mailboxOf } from '../../services/mail/addresses.js';
import { hasFailedDmarc, isAuthenticated } from '../../services/mail/authentication.js';
import type { Body } from '../../services/mail/body.js';
import { isBounce } from '../../services/mail/classify.js';
import { type DeliveryReport, deliveryReport } from '../../services/mail/delivery-report.js';
import { gestureInText } from '../../services/mail/gestures.js';
import { bareId, type Mail } from '../../services/mail/mail.js';
import { isSameSubject, mentionsSubject, namesNumberOf, numbersIn } from '../../services/mail/subjects.js';
import { NEED } from '../../services/mail/read-folder.js';
import type { MailAccount, Settings } from '../../home/config.js';
import type { Question } from '../kind.js';
import { channelSenders, type Config, ownAddresses } from './account.js';
import type { Memory, Miss } from './memory.js';
import { parseParty, parseQuery, type Query } from './query.js';

const CLOCK_SKEW = 30 * SECOND;

/** Findings are the facts about a body that matching needs. They are kept in place of the body, which may be large. */
export interface Findings extends Pick<Body, 'hasAttachment' | 'unread' | 'isPartial' | 'gesture'> {
  words: string[];
  /** The text has a number from each of these sent subjects. */
  subjects: string[];
  isBounce: boolean;
  report?: DeliveryReport;
  /** The excerpt is the mail's text without quotes or signature. It is set only if a channel asks for excerpts. */
  excerpt?: string;
}

export function findingsIn(
  mail: Mail,
  body: Body,
  words: readonly string[],
  subjects: readonly string[],
): Findings {
  const { text, hasAttachment, unread, isPartial } = body;
  const bounced = isBounce(mail.bounceSign, body);
  const report = bounced ? deliveryReport(mail, body) : undefined;
  const isDeliveryReceipt = bounced && !report && body.types.some((type) => type.endsWith('delivery-status'));
  return {
    words: words.filter((word) => text.includes(word)),
    subjects: subjects.filter((sent) => namesNumberOf(text, sent)),
    isBounce: bounced,
    report,
    gesture: isDeliveryReceipt ? 'receipt' : (body.gesture ?? gestureInText(text)),
    hasAttachment,
    unread,
    isPartial,
  };
}

/**
 * - `match`: the mail fits the query, although `doubtAbout` may reduce it to a possible match.
 * - `returned`: the mail is a bounce of the mail whose reply is awaited.
 * - `other`: the mail has nothing to do with this watcher.
 * - `undecided`: the verdict depends on the body, which has not been fetched.
 */
type Verdict = 'match' | 'returned' | 'other' | 'undecided' | Miss;

/** Decides whether a mail matches a watcher. */
export class Matcher {
  readonly query: Query;
  readonly since: Instant;
  /** Replies to this Message-ID count even if they arrived before `since`. */
  readonly looksBackFor: string | undefined;
  readonly #config: Config;
  readonly #account: MailAccount;
  readonly #own: string[];
  readonly #channelSenders: string[];
  readonly #known: Set<string>;
  readonly #repliedTo: string | undefined;
  readonly #thread: string[];
  /** Mail from these senders counts, either as a match or as a possible match. */
  readonly #senders: string[];
  /** The watcher waits for a person's reply, as a watcher made by `add reply` does. */
  readonly #awaitsReply: boolean;

  constructor(
    { config, memory, armedAt }: Question<Config, Memory>,
    account: MailAccount,
    settings: Settings,
    arming: boolean,
  ) {
    this.query = parseQuery(config.query);
    this.#config = config;
    this.#account = account;
    this.#own = ownAddresses(account);
    this.#channelSenders = channelSenders(settings);
    this.#known = new Set(memory?.known);
    this.#repliedTo = config.in_reply_to?.trim().replace(/^<|>$/g, '');
    this.#thread = [this.#repliedTo, ...(config.thread ?? []).map(bareId)].flatMap((id) => id ?? []);
    this.#senders = [...this.query.from, ...(config.maybe_from ?? []).map((sender) => parseParty(sender))];
    this.#awaitsReply = config.same_subject !== undefined || Boolean(config.bounces);
    this.looksBackFor = !config.since && (!memory || memory.looksBack) ? this.#repliedTo : undefined;
    // Servers keep arrival times in whole seconds.
    this.since = config.since
      ? parseTime(config.since)
      : wholeSeconds(armedAt) - (arming || memory?.baselined ? CLOCK_SKEW : 0);
  }

  needs(mail: Mail, wantsExcerpt = false): number {
    const verdict = this.judge(mail, undefined);
    if (wantsExcerpt && (verdict === 'match' || verdict === 'undecided')) return NEED.text;
    if (verdict !== 'undecided') return verdict === 'other' ? NEED.nothing : NEED.headers;
    const needsText = mail.bounceSign !== 'none' || this.#wordsLeft(mail).length > 0 || this.#awaitsReply;
    return needsText ? NEED.text : NEED.outline;
  }

  judge(mail: Mail, body: Findings | undefined): Verdict {
    const { query } = this;
    if (this.#isOurs(mail) || this.#known.has(mail.identity)) return 'other';
    if (this.#config.bounces && mail.bounceSign !== 'none' && mail.arrivedAt >= this.since) {
      if (!body) return 'undecided';
      const { report } = body;
      const isOfChaser =
        report?.thread.includes(this.#repliedTo?.toLowerCase() ?? '') &&
        report.failed.some((address) => this.query.from.includes(address));
      if (report && (this.isOfOwnMail(report) || isOfChaser)) return 'returned';
    }
    const isNamed = mail.claimedSenders.some((address) => this.#isAmong(this.#senders, address));
    if (!isNamed && !this.#isThirdPartyReply(mail, body)) return 'other';
    const isReply = this.#isReply(mail);
    if (mail.arrivedAt < this.since && !(this.looksBackFor && isReply)) return 'other';

    if (isNamed && !mail.sender) return 'sender';
    if (mail.isReadReceipt || body?.gesture === 'receipt') return 'receipt';
    if (mail.bounceSign === 'certain' || body?.isBounce) return 'bounce';
    if (mail.isAwayMessage && !this.#config.auto_replies) return 'away';
    if (
      !query.to.every((party) => mail.recipients.some((recipient) => isParty(recipient, party))) ||
      !query.subject.every((part) => folded(mail.subject).includes(part))
    )
      return 'terms';
    const mention = isReply ? 'match' : this.#judgeMention(mail, body);
    if (mention !== 'match') return mention;
    if (mail.isAcknowledgement && this.#wantsPerson()) return 'acknowledgement';
    if (body?.gesture && !this.#config.auto_replies) return body.gesture;
    const verdict = this.#judgeBody(mail, body);
    const isUnproven =
      this.#config.require_auth &&
      !isAuthenticated(mail.authenticationResults, this.#account.authserv_id ?? '', mail.sender);
    return verdict === 'match' && isUnproven ? 'auth' : verdict;
  }

  /** Returns the reason why a matching mail is only a possible match, or undefined if the match is certain. */
  doubtAbout(mail: Mail): string | undefined {
    const { sender, isAutomatic, isBulk, authenticationResults } = mail;
    const { from } = this.query;
    const doubts = [
      hasFailedDmarc(authenticationResults, this.#account.authserv_id) &&
        'the mail failed DMARC at your server, so its sender may be forged',
      !this.#isAmong(from, sender) && `the mail is not from ${from.join(' or ')}`,
      !this.#isReply(mail) && 'the mail names your subject or a number from it, but is not in your thread',
      (isAutomatic || isBulk) &&
        this.#wantsPerson() &&
        'the mail is marked as automated, so it may only acknowledge yours',
    ];
    return doubts.filter(Boolean).join(', and ') || undefined;
  }

  /** Detects mail from the user or from one of our channels, which a query for the user's own domain would match. */
  #isOurs({ isOwn, sender, hasWatchersId }: Mail): boolean {
    if (isOwn) return true;
    const isFromChannel = this.#channelSenders.includes(sender);
    // The user may name an address that a channel shares with other programs, or that somebody else's watchers use.
    if (this.#senders.includes(sender)) return isFromChannel && hasWatchersId;
    return isFromChannel || hasWatchersId || this.#own.includes(mailboxOf(sender));
  }

  #wantsPerson(): boolean {
    return this.#awaitsReply && !this.#config.auto_replies;
  }

  #isAmong(parties: readonly string[], address: string): boolean {
    if (this.#own.includes(address)) return false;
    // The +tag is ignored, because a help desk may add the ticket's number to its address when it replies.
    return parties.some((party) =>
      this.#awaitsReply ? isParty(mailboxOf(address), mailboxOf(party)) : isParty(address, party),
    );
  }

  #refersToThread({ repliesTo }: Mail): boolean {
    return repliesTo.some((id) => this.#thread.includes(id));
  }

  #isReply(mail: Mail): boolean {
    const { same_subject: sent } = this.#config;
    if (this.#thread.length === 0 && sent === undefined) return true;
    return this.#refersToThread(mail) || (sent !== undefined && isSameSubject(mail.subject, sent));
  }

  /** Judges a mail outside the thread by whether it names the sent subject, or a number from that subject. */
  #judgeMention({ subject, sender }: Mail, body: Findings | undefined): Verdict {
    const { same_subject: sent } = this.#config;
    if (sent === undefined || !this.#isAmong(this.query.from, sender)) return 'terms';
    if (mentionsSubject(subject, sent) || namesNumberOf(folded(subject), sent)) return 'match';
    if (!body) return numbersIn(sent).length > 0 ? 'undecided' : 'terms';
    return body.subjects.includes(sent) ? 'match' : 'terms';
  }

  /** Whether a bounce is of the awaited mail itself, and not of a later mail in its thread. */
  isOfOwnMail({ about }: DeliveryReport): boolean {
    return about.includes(this.#repliedTo?.toLowerCase() ?? '');
  }

  /**
   * Detects a reply from a third party, to whom the user's mail may have been forwarded. Anybody can use the same
   * subject, so only a reference to the thread counts.
   */
  #isThirdPartyReply(mail: Mail, body: Findings | undefined): boolean {
    return (
      this.#awaitsReply &&
      this.#refersToThread(mail) &&
      !this.#own.map(mailboxOf).includes(mailboxOf(mail.sender)) &&
      !(mail.bounceSign === 'certain' || body?.isBounce)
    );
  }

  #wordsLeft(mail: Mail): string[] {
    return this.query.words.filter((word) => !folded(mail.subject).includes(word));
  }

  #judgeBody(mail: Mail, body: Findings | undefined): Verdict {
    const words = this.#wordsLeft(mail);
    const { hasAttachment } = this.query;
    const needsBody = hasAttachment || words.length > 0 || mail.bounceSign !== 'none' || mail.mayBeGesture;
    if (!body) return needsBody ? 'undecided' : 'match';
    if (hasAttachment && !body.hasAttachment) return body.isPartial ? 'unread' : 'terms';
    if (words.every((word) => body.words.includes(word))) return 'match';
    return body.unread ? 'unread' : 'terms';
  }
}
