// What a kind saw is untrusted text. These functions make that text safe to store, print and send.
import type { Maybe } from '../../core/phase.js';
import { cut, oneLine, plain } from '../../core/text.js';
import { mapStrings } from '../../core/values.js';
import type { Answer } from '../../kinds/kind.js';
import { linkTo } from '../../messages/links.js';
import type { Home } from '../../home/home.js';

const LONGEST_LINE = 500;
const LONGEST_SEEN = 8000;
/** A watcher keeps its maybes in its entry, so their text is cut shorter than a trigger's. */
const LONGEST_MAYBE = 2000;

export function safeLine(text: string, { secrets }: Home): string {
  return cut(oneLine(secrets.redact(text)), LONGEST_LINE);
}

export function presentable({ seen, outcome, data = {} }: Omit<Answer, 'yes'>, { secrets }: Home) {
  const tidy = (text: string) => secrets.redact(plain(text));
  return {
    seen: cut(tidy(seen), LONGEST_SEEN),
    outcome: outcome === undefined ? null : oneLine(tidy(outcome)),
    data: mapStrings(data, tidy),
  };
}

export function presentableMaybe(maybe: Maybe, home: Home): Maybe {
  const { key, why, url, excerpt, fix } = maybe;
  const { seen, data } = presentable(maybe, home);
  return {
    key,
    seen: cut(seen, LONGEST_MAYBE),
    why: safeLine(why, home),
    data,
    url: linkTo(url, home.secrets.redact),
    excerpt: excerpt && safeLine(excerpt, home),
    fix: fix && safeLine(fix, home),
  };
}
