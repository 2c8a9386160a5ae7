/** Returns the first value of a header, or an empty string if the header is absent. */
type Header = (name: string) => string;

/**
 * Tells how strongly a mail's headers suggest a bounce. A `suspect` or `robot` mail is a bounce only if its body
 * confirms the suspicion.
 */
export type BounceSign = 'certain' | 'suspect' | 'robot' | 'none';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const DAEMON = /^<?mail(er)?[-_.]?daemon\b/i;
const POSTMASTER = /^post[-_.]?master@/;
const MAIL_SYSTEM = /mail(er)?[- ](daemon|delivery (sub)?system|delivery service|administrator)|postmaster/i;
const LIST_MANAGER = /^owner-|-(admin|owner|bounces?|request)@/;
const LIST_REFUSAL =
  /\bnot (a )?(member|subscri)|\bloop (alert|detected)|\b(post|message)\b.*\b(rejected|denied)/i;
const NO_REPLY = /^(no|do[-_.]?not)[-_.]?reply\b/;
const RETURNED_SUBJECT = /^\W*(undeliver(able|ed)( e-?mail| mail| message|:|$)|returned (e-?)?mail)/i;
const FAILURE_SUBJECT = anyOf(
  /^\W*(undeliver(able|ed)|returned (e-?)?mail|failure (notice|delivery)|non[- ]?delivery)/,
  /^\W*((e-?)?mail |message )?delivery (has )?(fail|status|error|notification)/,
  /^\W*(your )?((e-?)?mail|message) (could not be|was not|not) delivered/,
  /^\W*(unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar|não é possível entregar)/,
  /^\W*(olevererbart|kan ikke leveres|не удается доставить|配信不能|未送达|无法投递)/,
);
const FAILURE_TEXT = anyOf(
  // These patterns match an SMTP refusal by its status code or its reason.
  /\b[45]\d\d[ :-]+#?[45]\.\d{1,3}\.\d{1,3}\b/,
  /\b5[057]\d\b[^.]{0,80}\b(unknown|unavailable|rejected|denied|no such|not found|not exist|not taken)/,
  /\b(final-recipient|diagnostic-code): /,
  /\bcould not be delivered to:? <?[^\s@]{1,64}@/,
  /\b(user unknown|unknown (user|recipient)|no such (user|mailbox)|invalid (user|recipient))\b/,
  /\b(your|this|the|following) (e-?mail|mail|message)\b.{0,120}\b(could ?n[o']t be|can ?not be|was ?n[o']t|has not been) delivered/,
  /\b(unable|not able|failed) to deliver (your |the |this )?(e-?mail|mail|message)/,
  /\b(did not reach|delivery (has )?failed to|could not be delivered to) (these|the following|one or more)/,
  // This pattern matches the quoted headers of the returned mail.
  /\breceived: from .{0,4000}\bmessage-id: </,
);
/** Some sending services report in JSON, and not in the fields of RFC 3464. */
const JSON_REPORT = /^\W*\{.{0,1000}"(notification|event)type\\?" ?: ?\\?"(bounce|complaint|delivery)/;
/** A bounce states the failure before it quotes the returned mail, so only the start of its text is searched. */
const REPORT_LENGTH = 16 * 1024;

export function isMailerDaemon(address: string): boolean {
  return address.includes('@') && DAEMON.test(address);
}

/**
 * Judges from the headers whether a mail is a bounce. A failure subject or a postmaster sender alone only raises a
 * suspicion, because people send such mail too.
 */
export function bounceSign(header: Header, sender: string, subject: string): BounceSign {
  const returnPath = header('return-path');
  const hasNullReturnPath = /^<\s*>$/.test(returnPath) || DAEMON.test(returnPath);
  const saysFailure = FAILURE_SUBJECT.test(subject);
  if (
    /^\s*(multipart\/report|message\/delivery-status)/i.test(header('content-type')) ||
    header('x-failed-recipients') !== '' ||
    isMailerDaemon(sender) ||
    (POSTMASTER.test(sender) && (hasNullReturnPath || saysFailure)) ||
    (hasNullReturnPath && RETURNED_SUBJECT.test(subject)) ||
    (LIST_MANAGER.test(sender) && LIST_REFUSAL.test(subject))
  )
    return 'certain';
  if (hasNullReturnPath || saysFailure || POSTMASTER.test(sender) || MAIL_SYSTEM.test(header('from')))
    return 'suspect';
  return NO_REPLY.test(sender) ? 'robot' : 'none';
}

export function isBounce(sign: BounceSign, body: { text: string; types: string[] } | undefined): boolean {
  if (sign === 'certain') return true;
  if (sign === 'none' || !body) return false;
  const start = body.text.slice(0, REPORT_LENGTH);
  if (body.types.some((type) => type.endsWith('delivery-status')) || JSON_REPORT.test(start)) return true;
  return (
    sign === 'suspect' &&
    (body.types.some((type) => /^(message|text)\/rfc822/.test(type)) || FAILURE_TEXT.test(start))
  );
}

const AWAY_WORDS =
  /automatic reply|auto[- ]?(reply|response|svar)|out[- ]of[- ](the[- ])?office( (auto[- ]?)?reply| message| notice)?|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|resposta automática|risposta automatica|automatisch antwoord|automatiskt? svar/
    .source;
/** The words must be the whole subject or a label before it, because a person may write "Out of office plans". */
const AWAY_SUBJECT = new RegExp(String.raw`^[[(]?(${AWAY_WORDS})\s*([:：\])]|[.!]?$|re:)`, 'i');
/** A person could write these subjects too, so they count only on mail that is marked as automated. */
const AUTOMATED_AWAY_SUBJECT = anyOf(
  new RegExp(String.raw`^(${AWAY_WORDS})\s*([-–(,]|(until|till|from)\b)`),
  /^[^:]{1,80}\b(is|am) (currently )?out of (the )?office\b/,
);
/** Notes and Domino write "AUTO: Ann is out of the office (returning Monday)", and translate all but the prefix. */
const NOTES_AWAY_SUBJECT =
  /^AUTO: .*(\bout of (the )?office\b|\bist außer Haus\b|\best absente?\b|\((returning|Rückkehr|retour)\b)/;
const LEADING_TAGS = /^(\[[^\]]*\]\s*)+/;
const PREFIX = /^([^:：]{1,60}?)\s*[:：]/;
/** Mail programs put one of these prefixes before the subject of a forward or a reply. */
export const FORWARD_OR_REPLY_PREFIX =
  /^(fwd?|wg|tr|rv|enc|i|vs|vb|vl|pd|fs|doorst|[iİ]lt|továbbítás|trs|προωθ|πρθ|пересл|пер|הועבר|إعادة توجيه|转发|轉寄|転送|전달|re|aw|sv|antw|odp|r|res|ynt)\.?$/i;

/**
 * Detects an away message from Exchange. Exchange marks all mail that a rule generates in the same way, and translates
 * the subject prefix. So any such mail with a prefix counts, unless the mail is a forward, a reply or a redirect.
 */
function isExchangeAway(header: Header, sender: string, subject: string): boolean {
  if (!/mailbox rules agent/i.test(header('x-ms-exchange-generated-message-source'))) return false;
  const ruleOwner = header('x-ms-exchange-inbox-rules-loop').toLowerCase();
  if (header('resent-from') !== '' || (ruleOwner !== '' && !ruleOwner.includes(sender))) return false;
  const prefix = PREFIX.exec(subject.replace(LEADING_TAGS, ''))?.[1];
  return prefix !== undefined && !FORWARD_OR_REPLY_PREFIX.test(prefix);
}

function hasAwaySubject(header: Header, subject: string): boolean {
  const isAutomated =
    /^auto-/i.test(header('auto-submitted')) || /^(bulk|junk)\b/i.test(header('precedence'));
  const patterns = [AWAY_SUBJECT, NOTES_AWAY_SUBJECT, ...(isAutomated ? [AUTOMATED_AWAY_SUBJECT] : [])];
  // A gateway may put a tag such as "[EXTERNAL]" before the subject.
  const forms = [subject.trim(), subject.replace(LEADING_TAGS, '').trim()];
  return patterns.some((pattern) => forms.some((form) => pattern.test(form)));
}

export function isAwayMessage(header: Header, sender: string, subject: string): boolean {
  return (
    /^auto-replied/i.test(header('auto-submitted')) ||
    /^auto[_-]reply/i.test(header('precedence')) ||
    header('x-autoreply') + header('x-autorespond') !== '' ||
    hasAwaySubject(header, subject) ||
    isExchangeAway(header, sender, subject)
  );
}

/**
 * Detects a help desk's automatic acknowledgement. Some help desks mark their staff's replies as automated too, so only
 * these product-specific headers count.
 */
export function isAcknowledgement(header: Header): boolean {
  const isZendesk = /^automatic-answer-/i.test(header('x-delivery-context'));
  const isFreeScout = /^<?FS_autoreply-/i.test(header('message-id'));
  const isZammadOrZnuny =
    /^auto-generated/i.test(header('auto-submitted')) &&
    /^bulk\b/i.test(header('precedence')) &&
    /^yes\b/i.test(header('x-loop'));
  return isZendesk || isFreeScout || isZammadOrZnuny;
}
