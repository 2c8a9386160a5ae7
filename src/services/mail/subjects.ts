import { folded } from '../../core/text.js';
import { FORWARD_OR_REPLY_PREFIX } from './classify.js';

const MAX_SUBJECT_LENGTH = 1000;
const PREFIX = /^([^\s:：[(]{1,12}) ?(?:\[\d+\]|\(\d+\))? ?[:：]/;
const REPLY_WORD = /^(odpověď|vá|ответ|отв|απ|σχετ|השב|رد|回复|回覆|答复|返信|회신|답장|rif|ref|antwort)$/;
const TICKET = String.raw`(?:(?:ticket|case|request|incident|issue|ref|fall|vorgang|anfrage)(?: (?:id|no|nr|number))?[ .:#-]{0,3}[a-z-]{0,10}\d[\w-]*)`;
const NUMBER = String.raw`(?:#[a-z-]{0,10}\d[\w-]*|[a-z]{2,10}-\d+|[a-z]{2,5}\d{5,})`;
const TAG = String.raw`\[[^\]]*\]|\{[^}]*\}|【[^】]*】|##[^#]+##|\((?:${TICKET}|${NUMBER})\)|${TICKET}|ref:\S+:ref`;
// A bare number after a subject is not a tag, because the number may belong to the subject, as in "Invoice #18".
const TAG_BEFORE = new RegExp(`^(?:${TAG}|${NUMBER}|\\*{0,3}(?:external|extern|ext|spam)(?:\\*{1,3}|:))`);
const TAG_AFTER = new RegExp(`^(?:${TAG})`);
const SEPARATORS = /^[\s:|–-]+/;

function prefixOf(text: string): string | undefined {
  const [whole, word = ''] = PREFIX.exec(text) ?? [];
  return FORWARD_OR_REPLY_PREFIX.test(word) || REPLY_WORD.test(word) ? whole : undefined;
}

/** Removes the leading prefixes and tags one at a time, and yields the remaining text after each removal. */
function* stripPrefixes(text: string, tag: RegExp): Generator<{ rest: string; wasPrefix: boolean }> {
  for (let rest = text; ;) {
    const prefix = prefixOf(rest);
    const layer = prefix ?? tag.exec(rest)?.[0];
    if (!layer) return;
    rest = rest.slice(layer.length).replace(SEPARATORS, '');
    yield { rest, wasPrefix: prefix !== undefined };
  }
}

/**
 * Removes "Re:" and similar prefixes. A tag after the last prefix stays, because "[Roof] Quote" differs from "[Garden]
 * Quote".
 */
export function bareSubject(subject: string): string {
  const text = subject.replace(/\s+/g, ' ').trim().slice(0, MAX_SUBJECT_LENGTH);
  const lower = text.toLowerCase();
  const rest = [...stripPrefixes(lower, TAG_BEFORE)].findLast(({ wasPrefix }) => wasPrefix)?.rest ?? lower;
  return lower.length === text.length ? text.slice(text.length - rest.length) : rest;
}

/** Tells whether `subject` equals `sent`, apart from prefixes and ticket tags. */
export function isSameSubject(subject: string, sent: string): boolean {
  const wanted = folded(bareSubject(sent)).trim();
  const text = folded(subject)
    .trim()
    .slice(0, 2 * MAX_SUBJECT_LENGTH);
  if (wanted === '') return false;
  return [{ rest: text }, ...stripPrefixes(text, TAG_BEFORE)].some(({ rest }) => {
    if (!rest.startsWith(wanted)) return false;
    const after = rest.slice(wanted.length);
    const tags = after.replace(SEPARATORS, '');
    return after === '' || (!/^\w/.test(after) && [...stripPrefixes(tags, TAG_AFTER)].at(-1)?.rest === '');
  });
}

/** Tells whether `subject` holds all of `sent` among other words. A subject of one word says too little for that. */
export function mentionsSubject(subject: string, sent: string): boolean {
  const wordsOf = (text: string) => folded(text).match(/[\p{L}\p{N}]+(?:[./-]\p{N}+)*/gu) ?? [];
  const wanted = wordsOf(bareSubject(sent));
  return wanted.length > 1 && ` ${wordsOf(subject).join(' ')} `.includes(` ${wanted.join(' ')} `);
}

const NUMBER_AFTER_WORD = /(?:(\p{L}+)[^\p{L}\d]{0,3})?(\d+(?:[./-]\d+)*)/gu;
const COMMON_NUMBER = /^(\d\d?|20\d\d)$/;

/** Makes a pattern for each number in `sent`. A year or a short number is in any date, so it needs the word before it. */
export function numbersIn(sent: string): RegExp[] {
  return [...folded(bareSubject(sent)).matchAll(NUMBER_AFTER_WORD)].flatMap(([, word, number = '']) => {
    const whole = String.raw`(?<!\d[./-]?)${number.replaceAll('.', '\\.')}(?![./-]?\d)`;
    if (!COMMON_NUMBER.test(number)) return new RegExp(whole);
    return word ? new RegExp(String.raw`${word}\W{0,3}(?:(?:no|nr|number)\W{0,3})?${whole}`) : [];
  });
}

/** Tells whether a folded text has a number from the subject `sent`, such as that of an invoice. */
export const namesNumberOf = (text: string, sent: string) =>
  numbersIn(sent).some((number) => number.test(text));
