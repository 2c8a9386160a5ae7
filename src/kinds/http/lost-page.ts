// This file detects a URL that still answers but no longer serves the watched content.

import type { Picked } from '../../content/pick.js';
import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { cut } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import type { Config } from './fields.js';
import type { Judged, Memory } from './memory.js';

const LANGUAGE = '(ar|cs|da|de|el|en|es|fi|fr|hu|it|ja|ko|nl|no|pl|pt|ro|ru|sv|tr|uk|zh)';
const FRONT_PAGE = new RegExp(
  String.raw`^/(([a-z]{2}/)?${LANGUAGE}([-_][a-z]{2})?/?)?((index|default)\.\w+|home/?)?$`,
  'i',
);
const LOGIN =
  /(^|[/_.-])(log[-_]?[io]n|sign[-_]?in|sso|auth|authorize|password|sessions?\/new|anmelden|connexion)([/.]|$)/i;
/** Matches the paths of holding pages, which redirect to the front page once the awaited thing has come. */
const WAITING_ROOM = /soon|password|maintenance|queue|wait/i;

/**
 * Detects a redirect to the front page, where sites send a removed page, or to a login, where they send an
 * expired session.
 */
export function leadsAway(asked: URL, reached: URL): 'a login' | 'the front page' | undefined {
  const leadsTo = (place: RegExp) => place.test(reached.pathname) && !place.test(asked.pathname);
  if (leadsTo(LOGIN)) return 'a login';
  const namesPage = reached.hash !== '' || /\b(p|id|page_id|product\w*)=/.test(reached.search);
  return leadsTo(FRONT_PAGE) && !namesPage && !WAITING_ROOM.test(asked.pathname)
    ? 'the front page'
    : undefined;
}

/**
 * Throws if the page only forwards a browser elsewhere. Words missing from such a stub are not really absent,
 * and will never appear.
 */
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
 * Judges a page, but throws if its URL has begun to redirect to a login or the front page. A URL that has
 * always redirected there gets only a warning, since that may be intended.
 */
export async function judgeAsOwnPage(
  config: Config,
  memory: Memory | undefined,
  reached: URL,
  judge: () => Promise<Judged>,
): Promise<Judged> {
  const asked = new URL(config.url);
  const place = config.require_text === undefined ? leadsAway(asked, reached) : undefined;
  const detail = `${shownUrl(asked)} leads to ${place}, ${cut(shownUrl(reached), 300)}`;
  if (place && memory?.hadOwnPage)
    throw new Problem(
      'wrong_page',
      detail,
      'The page may be gone, or need a new login. If that is the right page, give some of its words as require_text.',
    );
  const judged = await judge();
  return place
    ? { ...judged, nearMiss: judged.nearMiss ?? detail, warning: `${detail}, and that is what is read.` }
    : { ...judged, memory: { ...judged.memory, hadOwnPage: true } };
}

/**
 * Answers "not yet" for a null value. If an earlier value stays away for a day, that is reported once: the
 * key may have been renamed, or the response may be an error message.
 */
export function answerToNull(path: string, where: string, memory: Memory | undefined, now: Instant): Judged {
  const seen = `${path} is null or missing at ${where}`;
  if (!memory?.hadValue) return { yes: false, seen, memory };
  const { missingSince = now } = memory;
  const answer = { yes: false, seen, nearMiss: `${path} had a value before` };
  if (missingSince === 'told' || now - missingSince < DAY)
    return { ...answer, memory: { ...memory, missingSince } };
  const report = {
    category: 'near_miss',
    detail: `${seen}, and has been for a day; it had a value before`,
    fix: 'Look whether the answer is an error message, or the key has another name. If the value is only away for now, do nothing.',
  };
  return { ...answer, memory: { ...memory, missingSince: 'told' }, reportOnce: [report] };
}
