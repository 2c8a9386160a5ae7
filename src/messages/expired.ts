import type { WatcherEvent } from '../core/message.js';
import { count, oneLine, plain } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { formatLocal } from '../core/zone.js';
import { commandIn, outlookLines, unconfirmedLines, unlessLines } from './outlook.js';
import { andTheRest, MOST_LISTED, titleOf, type Content } from './rendered.js';

/** What was last known of a watcher that has expired. */
export interface Finding {
  is: keyof typeof FINDINGS;
  at: Instant | undefined;
}

const FINDINGS = {
  behind: (when) => `not all had been read since ${when}: it may have happened`,
  date_came: (when) => `its date came at ${when}, while no sweep ran`,
  still_true: (when) => `it is still so as of ${when}`,
  was_true: (when) => `it was still so at ${when}, and has not been checked since`,
  unchecked: (when) => `not checked since ${when}: it may have happened`,
  holding: (when) => `it has been so since ${when}, which is not yet long enough`,
  not_seen: (when) => `not seen as of ${when}`,
  not_seen_again: (when) => `not seen again as of ${when}`,
} satisfies Record<string, (when: string) => string>;

export const expirySeen = ({ is, at }: Finding, zone: string) =>
  FINDINGS[is](at === undefined ? 'it was made' : formatLocal(at, zone));

interface AtExpiry {
  nearMiss: string | undefined;
  minorChanges: number;
  /** The next action, if the awaited thing is known to have happened. */
  escalate: string | undefined;
  /** A deadline that passed with no late notice. `otherwise` says what to do in that case. */
  missedAt: Instant | undefined;
  otherwise: string | undefined;
  onExpiry: string | null;
  invalid: string | undefined;
  whyNotRenewable: string | undefined;
}

export function expiryAdvice(facts: AtExpiry, zone: string): string[] {
  const { nearMiss, escalate, missedAt, otherwise, onExpiry, invalid, whyNotRenewable } = facts;
  return [
    nearMiss && `Near miss: ${nearMiss}`,
    facts.minorChanges > 0 &&
      `It had ${count(facts.minorChanges, 'minor change')}, which watchers diff shows.`,
    escalate,
    missedAt !== undefined &&
      `It was expected by ${formatLocal(missedAt, zone)}.${otherwise ? ` If it has not happened: ${otherwise}` : ''}`,
    onExpiry,
    invalid && `Its entry was invalid: ${invalid}`,
    whyNotRenewable,
  ].filter((line) => typeof line === 'string');
}

/** A notice of more watchers than this is a short list. */
const MOST_IN_FULL = 3;
/** A command with more ids than this would not fit every channel, so the notice's own id stands for them. */
const MOST_IDS = 100;

function paragraphOf(event: WatcherEvent, isShort: boolean): string {
  const {
    watchers: [watcher],
    advice = [],
    fromJob,
  } = event;
  if (!watcher) return '';
  const id = oneLine(watcher.id);
  const howToGoOn = fromJob || isShort ? [] : [`To keep watching: ${commandIn(event, 'renew', id)}`];
  return [
    `${isShort ? '-' : 'Expired:'} ${titleOf(watcher)} (${id}), ${plain(watcher.seen).replaceAll('\n', '\n    ')}`,
    ...unconfirmedLines(event),
    ...unlessLines(event),
    ...(watcher.url && !isShort ? [`Link: ${watcher.url}`] : []),
    ...advice.map(plain),
    ...(watcher.watching ? outlookLines(event) : howToGoOn),
  ].join('\n  ');
}

function renewalOfAll(events: readonly [WatcherEvent, ...WatcherEvent[]]): string[] {
  const ids = events.flatMap(({ renewable, watchers: [watcher] }) =>
    renewable && watcher && !watcher.watching ? oneLine(watcher.id) : [],
  );
  const names = ids.length > MOST_IDS ? [events[0].id] : ids;
  return ids.length > 0 ? [`To keep watching them: ${commandIn(events[0], 'renew', ...names)}`] : [];
}

export function expired(events: readonly [WatcherEvent, ...WatcherEvent[]]): Content {
  const watchers = events.flatMap((event) => event.watchers);
  const [only] = watchers;
  const subject =
    only && watchers.length === 1 ? `Expired: ${only.title}` : `${watchers.length} watchers expired`;
  const isShort = events.length > MOST_IN_FULL;
  const paragraphs = events.slice(0, MOST_LISTED).map((event) => paragraphOf(event, isShort));
  const [opening, closing] = isShort ? [[`${subject}:`], renewalOfAll(events)] : [[], []];
  return {
    type: 'expired',
    subject,
    watchers,
    sizes: [1, paragraphs.length],
    body: (size) =>
      [...opening, ...paragraphs.slice(0, size), ...andTheRest(events.length - size), ...closing].join('\n'),
  };
}
