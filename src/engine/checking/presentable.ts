// What a kind saw is untrusted text. These functions make that text safe to store, print and send.

import { Problem } from '../../core/errors.js';
import type { Maybe } from '../../core/phase.js';
import { cut, oneLine, plain } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { mapStrings } from '../../core/values.js';
import type { Watcher } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import type { Answer } from '../../kinds/kind.js';
import { linkTo } from '../../messages/links.js';
import { withChange } from '../../store/changes.js';
import type { Notes } from '../lifecycle/bookkeeping.js';
import { stateOf } from '../registry/entry.js';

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

/** What an entry keeps of an answer. */
export function notesOf(watcher: Watcher, result: Answer | Problem, at: Instant, home: Home): Notes {
  if (result instanceof Problem) return {};
  const { entry } = watcher;
  const { seen, outcome, nearMiss, change } = result;
  return {
    seen: watcher.facts.isImmediate ? undefined : safeLine(seen, home),
    outcome: outcome && safeLine(outcome, home),
    nearMiss: nearMiss && safeLine(nearMiss, home),
    changes: change && withChange(home, stateOf(entry), change, at),
  };
}
