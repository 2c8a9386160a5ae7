// A watcher may be valid and still not be what its user meant. The page asks before it saves such a watcher.

import { Problem, UserError } from '../../core/errors.js';
import type { CheckReport } from '../../core/reports.js';
import { expectedEvery, type Watcher } from '../../core/watcher.js';
import type { Check } from '../../engine/checking/run-checks.js';
import { fingerprint } from '../../engine/registry/fingerprint.js';
import { Registry } from '../../engine/registry/registry.js';
import { kindNamed } from '../../kinds/table.js';

/** The request is valid, so the user may insist on it. */
export class LikelyMistake extends UserError {}

/** Names the key that a problem blames, or else the watcher's target. */
export function fieldAtFault({ entry }: Watcher, result?: Check['result']): string {
  // A number that is past its bound from the start more likely has a wrong bound than a wrong address.
  const bound =
    result && 'yes' in result && result.yes && ['below', 'above'].find((key) => key in entry.config);
  const target = bound || Object.keys(kindNamed(entry.kind).fields).find((key) => key in entry.config);
  return `config.${(result instanceof Problem && result.key) || target}`;
}

function selectorHint(selector: string): string {
  return /^[a-z][\w-]*$/i.test(selector)
    ? `If that is a class or an id, write .${selector} or #${selector}.`
    : 'It may have a typo, or a script may write that part.';
}

function doubtAbout({ watcher: { entry, moment }, result }: Check, look: CheckReport): string | undefined {
  if (look.answer === 'could_not_check') {
    const isSelector =
      result instanceof Problem && result.key === 'selector' && result.category === 'wrong_page';
    const hint = isSelector ? `${selectorHint(String(entry.config.selector))} ` : '';
    return `It cannot be checked: ${look.seen}. ${hint}${look.fix}`;
  }
  // A yes that has yet to hold for long enough is as likely to be a typo, as with a site that is down from the start.
  const isSo = look.answer === 'yes' || ('yes' in result && result.yes && !expectedEvery(entry));
  if (!isSo) return look.warning;
  return moment === undefined
    ? `It is already so, so you would be told at once: ${look.seen}`
    : `That is in the past, so it would be told at the next sweep: ${look.seen}. Check the year and the time of day.`;
}

export function refuseLikelyMistake(check: Check, look: CheckReport): void {
  const doubt = doubtAbout(check, look);
  if (doubt) throw new LikelyMistake(doubt, { field: fieldAtFault(check.watcher, check.result) });
}

/** Refuses a new watcher that an active one already stands for. */
export function refuseDouble(watcher: Watcher, { slots }: Registry): void {
  const { entry } = watcher;
  const twin = slots.find(
    (slot) =>
      slot.watcher &&
      slot.entry.title === entry.title &&
      slot.entry.project === entry.project &&
      fingerprint(slot.entry) === fingerprint(entry),
  );
  if (twin)
    throw new LikelyMistake(`That is being watched already. See: watchers show ${twin.id}`, {
      field: fieldAtFault(watcher),
    });
}
