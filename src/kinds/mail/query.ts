import { UserError } from '../../core/errors.js';
import { folded, quoted } from '../../core/text.js';
import { normalAddress } from '../../services/mail/addresses.js';

export interface Query {
  /** A mail must come from any one of these addresses or domains. */
  from: string[];
  to: string[];
  subject: string[];
  /** Each of these words or phrases must occur in the subject or the body. */
  words: string[];
  hasAttachment: boolean;
}

const TERM = /(?:([a-z_]+):)?(?:"([^"]*)"|([^\s"]*))(?:\s+|$)/giy;
const PARTY = /^(?:[^\s@<>(),;:"*]+@)?[a-z\d](?:[a-z\d.-]*[a-z\d])?$/;
const GRAMMAR = 'Use from:, to:, subject:, has:attachment, "a phrase" and plain words.';

/**
 * Parses an address or a domain. `prefix` is the operator that an error message shows before the value, such as
 * `from:`.
 */
export function parseParty(value: string, prefix = ''): string {
  const party = normalAddress(value.replace(/^<(.*)>$/, '$1').replace(/^@/, ''));
  if (PARTY.test(party) && (party.includes('@') || party.includes('.'))) return party;
  throw new UserError(
    `${prefix}${quoted(value)} is neither an address nor a domain. Write it like ${prefix}ann@example.com or ${prefix}example.com.`,
  );
}

function addTerm(query: Query, operator: string | undefined, value: string, isPhrase: boolean): void {
  const term = quoted(operator === undefined ? value : `${operator}:${value}`);
  if (value.trim() === '') throw new UserError(`${term} has no value. Leave no space after a colon.`);
  if (!isPhrase && /^[({]|[)}]$|\*/.test(value))
    throw new UserError(`${term}: groups and wildcards are not supported. ${GRAMMAR}`);
  if (operator === undefined) {
    if (!isPhrase && /^(OR|AND|NOT|AROUND|\|+|[-+].*)$/.test(value)) {
      throw new UserError(
        `${term} is not supported. Several from: terms already mean any of them. ${GRAMMAR}`,
      );
    }
    query.words.push(folded(value));
  } else if (operator === 'from' || operator === 'to')
    query[operator].push(parseParty(value, `${operator}:`));
  else if (operator === 'subject') query.subject.push(folded(value));
  else if (operator === 'has' && value.toLowerCase() === 'attachment') query.hasAttachment = true;
  else throw new UserError(`${term} is not supported. ${GRAMMAR}`);
}

export function parseQuery(typed: string): Query {
  const text = typed.replace(/[“”„]/g, '"').trim();
  const query: Query = { from: [], to: [], subject: [], words: [], hasAttachment: false };
  let understood = 0;
  for (const [term, operator, phrase, word = ''] of text.matchAll(TERM)) {
    if (term === '') break;
    addTerm(query, operator?.toLowerCase(), phrase ?? word, phrase !== undefined);
    understood += term.length;
  }
  if (understood < text.length)
    throw new UserError(`${quoted(text.slice(understood))} has a misplaced or unclosed quote. ${GRAMMAR}`);
  if (query.from.length === 0) {
    throw new UserError(
      `${quoted(typed)} does not say who the mail is from, so your own mail could match. Add from:ADDRESS or from:DOMAIN.`,
    );
  }
  return query;
}

/** The words that a query asks for in the subject or the body, as they were typed. */
export const topicsOf = (typed: string) =>
  [...typed.replace(/[“”„]/g, '"').trim().matchAll(TERM)].flatMap(([, operator = 'subject', phrase, word]) =>
    operator.toLowerCase() === 'subject' ? phrase || word || [] : [],
  );
