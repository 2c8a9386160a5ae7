// Signs that an address which still answers no longer gives what was watched.
import type { Picked } from '../../content/pick.js';
import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { cut } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { shownUrl } from '../../system/http.js';
import type { Config } from './fields.js';
import type { Judged, Memory } from './memory.js';

const FRONT_PAGE = /^\/([a-z]{2}([-_][a-z]{2})?\/?)?(index\.\w+|home\/?)?$/i;
const LOGIN = /(^|[/_.-])(log[-_]?[io]n|sign[-_]?in|sso|authorize)([/.]|$)/i;

/** A note that sends a browser elsewhere is not the page: what it lacks is not absent, and will never come. */
export function refuseForwarding({ forwardsTo }: Picked, url: URL): void {
  if (forwardsTo === undefined || !URL.canParse(forwardsTo, url.href)) return;
  const target = new URL(forwardsTo, url);
  if (target.origin === url.origin && target.pathname === url.pathname) return;
  throw new Problem(
    'wrong_page',
    `${shownUrl(url)} only sends a browser on to ${cut(shownUrl(target), 300)}`,
    'Watch that address instead, unless it is a login. To read the note itself, give a selector such as body.',
  );
}

/**
 * Sites send a page that is gone to their front page, and a session that has run out to their login. An address that
 * led there from the start was meant to. Gives whether it has ever led to a page of its own.
 */
export function requireOwnPage(config: Config, memory: Memory | undefined, reached: URL): true | undefined {
  const asked = new URL(config.url);
  const leadsTo = (place: RegExp) => place.test(reached.pathname) && !place.test(asked.pathname);
  if (config.require_text !== undefined || !(leadsTo(FRONT_PAGE) || leadsTo(LOGIN))) return true;
  if (!memory?.hadOwnPage) return undefined;
  throw new Problem(
    'wrong_page',
    `${shownUrl(asked)} now leads to ${cut(shownUrl(reached), 300)}`,
    'The page may be gone, or need a new login. If that is the right page, give some of its words as require_text.',
  );
}

/** No value is not yet. But one that was there and stays away may have been renamed, or given way to an error message. */
export function answerToNull({ url, jq }: Config, memory: Memory | undefined, now: Instant): Judged {
  const seen = `${jq} is null or missing at ${shownUrl(new URL(url))}`;
  if (!memory?.hadValue) return { yes: false, seen, memory };
  const { missingSince = now } = memory;
  const answer = { yes: false, seen, nearMiss: `${jq} had a value before` };
  if (missingSince === 'told' || now - missingSince < DAY)
    return { ...answer, memory: { ...memory, missingSince } };
  const report = {
    category: 'near_miss',
    detail: `${seen}, and has been for a day; it had a value before`,
    fix: 'Look whether the answer is an error message, or the key has another name. If the value is only away for now, do nothing.',
  };
  return { ...answer, memory: { ...memory, missingSince: 'told' }, reportOnce: [report] };
}
