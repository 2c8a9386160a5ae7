import { hasEnded, lifeOf } from '../core/phase.js';
import { pointsOf, readingsOf, type Point } from '../core/readings.js';
import type { LoopReport, Reading, Stored, View } from '../core/reports.js';
import { withoutAccents } from '../core/text.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { serviceReport, type ServiceReport } from '../core/uptime.js';
import { isObject } from '../core/values.js';
import { publicEntry, textOr, type Entry } from '../core/watcher.js';
import { lastAnsweredAt } from '../engine/lifecycle/bookkeeping.js';
import { isExpiring } from '../engine/lifecycle/expiring.js';
import { view } from '../engine/lifecycle/view.js';
import { isWaiting } from '../engine/outbox/delivery.js';
import { plan } from '../engine/outbox/plan.js';
import { stateOf } from '../engine/registry/entry.js';
import type { Slot } from '../engine/registry/registry.js';
import { sharedState, type State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { minorChangesOf } from '../store/changes.js';
import { destinationName } from '../store/journal-records.js';
import { mutedUntil } from '../store/journal-summary.js';
import { reportsOn } from './loops.js';
import { loopIdOf, requireNamed, requireSlot } from './names.js';

export interface Listed {
  id: string;
  /** The entry, which may lack any field if `problem` is set or the watcher has ended. */
  entry: Entry;
  /** What to call the watcher in a list. A service has its state in the place of "is down". */
  name: string;
  service: (ServiceReport & { state: string }) | undefined;
  mutedUntil: Instant | undefined;
  problem: string | undefined;
  view: View;
  /** What the watcher's last check read, if that is stored. */
  seen: string | undefined;
  /** When a check last gave an answer. */
  readAt: Instant | undefined;
  /** What to do about the last check's problem, if it had one. */
  fix: string | undefined;
  /** How things ended, if they did not end well. */
  outcome: string | undefined;
  readings: Reading[];
  /** The history of the number, with its gaps and marks. */
  points: Point[];
  /** How many minor changes came since the last change that counted. */
  minorChanges: number;
  /** The destinations that have yet to take one of the watcher's messages. */
  owedTo: string[];
}

function stateOfService({ entry }: Slot, { states }: View): string {
  if (states.includes('failing')) return 'not known';
  if (states.includes('still_true') || states.includes('holding')) return 'down';
  return entry.last_checked_at ? 'up' : 'not checked yet';
}

function stateOfJob(entry: Slot['entry']): string {
  const { phase, quiet } = lifeOf(entry);
  if (entry.last_error) return 'not known';
  return quiet?.failures ? 'failed' : phase.name === 'true' ? 'overdue' : 'on time';
}

function lister(state: State): (slot: Slot) => Listed {
  const { settings, world } = state.home;
  const now = world.now();
  const owed = new Map<string, Set<string>>();
  const outstanding = {
    summary: state.journal.summary,
    problems: [],
    waitedOn: new Set<string>(),
    loops: undefined,
  };
  for (const { events, destination } of plan(outstanding, settings, now).events.filter(isWaiting)) {
    for (const { type, watchers } of events) {
      const id = type === 'ledger' || type === 'digest' ? '' : (watchers[0]?.id ?? '');
      owed.set(id, (owed.get(id) ?? new Set<string>()).add(destinationName(destination)));
    }
  }
  return (slot) => {
    const { id, entry, problem } = slot;
    const standing = view(slot, settings, now);
    const service =
      slot.watcher?.facts.isService && standing.watching
        ? { state: stateOfService(slot, standing), ...serviceReport(stateOf(entry)?.uptime, now) }
        : undefined;
    const title = textOr(entry.title, '');
    const muteEnd = mutedUntil(outstanding.summary, entry);
    return {
      id,
      name: service
        ? `${title.replace(/ is down\W*$/i, '')}, ${service.state}`
        : title === slot.watcher?.facts.quietTitle && entry.kind === 'ping'
          ? `${String(entry.config?.name)}, ${stateOfJob(entry)}`
          : title,
      service,
      mutedUntil: muteEnd > now ? muteEnd : undefined,
      entry: publicEntry(entry) as Entry,
      problem,
      view: standing,
      seen: textOr(stateOf(entry)?.seen, undefined),
      readAt: lastAnsweredAt(entry),
      fix: textOr(stateOf(entry)?.failure?.fix, undefined),
      outcome: textOr(stateOf(entry)?.outcome, undefined),
      readings: readingsOf(stateOf(entry)),
      points: pointsOf(stateOf(entry)),
      minorChanges: minorChangesOf(stateOf(entry)),
      owedTo: [...(owed.get(id) ?? [])],
    };
  };
}

export interface ListFilter {
  all?: boolean;
  loop?: string;
  ids?: readonly (string | null)[];
  /** Each of these words must be in the watcher's id, title, key, kind, project, next action or target. */
  words?: string;
}

const searchable = (text: string) => withoutAccents(text).replace(/(?<=\d),(?=\d)/g, '.');

export function fitsSearch(texts: readonly unknown[], words: string): boolean {
  const text = searchable(
    texts.filter((each) => typeof each === 'string' || typeof each === 'number').join('\n'),
  );
  return searchable(words)
    .split(' ')
    .every((word) => text.includes(word));
}

function textsOf({ id, entry }: Slot): unknown[] {
  const { title, key, kind, escalate, project, config } = entry;
  const number = pointsOf(stateOf(entry)).at(-1)?.value?.toFixed(2);
  return [
    id,
    title,
    key,
    kind,
    escalate,
    project,
    number,
    ...(isObject(config) ? Object.values(config).flat() : []),
  ];
}

/** Lists the active watchers, and any watcher that is invalid or still has a message owed. */
export function list(home: Home, { all = false, loop, words, ids }: ListFilter = {}): Listed[] {
  const state = sharedState(home);
  const loopId = loop === undefined ? undefined : loopIdOf(home, loop);
  const slots = state
    .read()
    .slots.filter(
      (slot) =>
        isInProject(slot.entry, home) &&
        (ids?.includes(slot.id) ?? true) &&
        (loopId === undefined || slot.entry.linked_loop === loopId) &&
        (!words || fitsSearch(textsOf(slot), words)),
    );
  return slots.map(lister(state)).filter(({ entry, owedTo }) => all || !hasEnded(entry) || owedTo.length > 0);
}

/** Sorts invalid watchers first, then active watchers by their date or next check, and ended watchers last. */
export function sortedByNextDue(listed: readonly Listed[]): Listed[] {
  const rank = ({ problem, view: { fires_at: firesAt, next_check_at: nextCheck } }: Listed) =>
    problem ? 0 : (timeIfValid(firesAt ?? nextCheck) ?? Number.MAX_SAFE_INTEGER);
  return listed.toSorted((a, b) => rank(a) - rank(b));
}

export function show(home: Home, id: string): Listed {
  const state = sharedState(home);
  const slot = requireSlot(state.read(), id);
  return lister(state)(slot);
}

/** The ongoing watchers that expire soon, which are those that an `expiring` notice names. */
export function expiringSoon(home: Home, state = sharedState(home)): Slot[] {
  const { slots, now } = state.read();
  return slots.filter(({ entry }) => isInProject(entry, home) && isExpiring(entry, now));
}

/** One watcher, or else the loop of that name. */
export function showNamed(home: Home, name: string): Listed | { loop: LoopReport } {
  const state = sharedState(home);
  const { slot, loop } = requireNamed(state.read(), name);
  return slot ? lister(state)(slot) : { loop: reportsOn(state.latest, [loop])[0] as LoopReport };
}

/** Where a program expects a watcher's entry, a loop stands in that entry's place. Both have an id, a title and a status. */
export const entryOrLoop = (named: { entry: Entry } | { loop: LoopReport }) =>
  ('loop' in named ? named.loop : named.entry) as Entry;

export const asStored = (edited: Stored | { loop: LoopReport }): Stored =>
  'loop' in edited ? { entry: entryOrLoop(edited), created: false, first_look: null, warnings: [] } : edited;
