import { digest } from '../../core/ids.js';

// A captcha, a login or a maintenance notice often answers 200 in a page's place. This file recognises such a page.

/** Enough of a page to tell whether a later page is the same one. */
export interface Shape {
  /** The digest of the page's title. */
  title: string;
  /** The digests of some phrases, taken at even steps through the text. Older memories have none for a short page. */
  samples: string;
}

const SHORT_PAGE = 500;
/** Some sites keep their title over such a notice. */
const NOTICE =
  /maintenance|wartung|captcha|(are|you're) (not )?(a )?(human|robot)|temporarily (unavailable|down)|session (has )?expired/i;
const SAMPLES = 40;
const SHARE_THAT_STAYS = 0.1;

function phrasesOf(text: string): { count: number; at(index: number): string } {
  const words = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  return {
    count: Math.max(1, words.length - 2),
    at: (index) => digest(words.slice(index, index + 3).join(' ')).slice(-6),
  };
}

export function shapeOf(title: string, text: string): Shape {
  const phrases = phrasesOf(text);
  const samples = Array.from({ length: SAMPLES }, (_, step) =>
    phrases.at(Math.floor((step * phrases.count) / SAMPLES)),
  );
  return { title: digest(title), samples: samples.join(' ') };
}

/** Whether a page has lost the former page's title and nine tenths of its text. */
export function isAnotherPage(former: Shape, title: string, text: string): boolean {
  const isNotice = text.length <= SHORT_PAGE && NOTICE.test(text);
  if (former.title === digest(title) && !isNotice) return false;
  const phrases = phrasesOf(text);
  const present = new Set(Array.from({ length: phrases.count }, (_, index) => phrases.at(index)));
  return (
    former.samples.split(' ').filter((sample) => present.has(sample)).length <= SAMPLES * SHARE_THAT_STAYS
  );
}
