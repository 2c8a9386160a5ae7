import type { Message } from '../../core/message.js';
import type { CheckReport, Stored } from '../../core/reports.js';
import type { NewWatcher } from '../../core/requests.js';
import { stamp } from '../../core/time.js';
import { expectedEvery, type Watcher } from '../../core/watcher.js';
import { eventFor } from '../../engine/lifecycle/events.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step } from '../../engine/lifecycle/step.js';
import { watcherAddressees } from '../../engine/outbox/routes.js';
import type { LooseEntry } from '../../engine/registry/entry.js';
import { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import type { Home } from '../../home/home.js';
import type { Answer } from '../../kinds/kind.js';
import { messageFor } from '../../messages/events.js';
import { admit } from './add.js';

export interface Preview extends Stored {
  /**
   * Each message that the watcher may send, the trigger first. There is none if an active watcher already has the
   * key, so that nothing would be added.
   */
  messages: Message[];
  /** The channels that would get the trigger. */
  to: string[];
}

const UNKNOWN = '(what it reads then)';

/** Lives through each way that the watcher can go, and collects the messages. */
function possibleMessages(watcher: Watcher, look: CheckReport | null, registry: Registry): Message[] {
  const { entry, lateAt, expiresAt, moment } = watcher;
  const { now, home } = registry;
  const slot = { id: entry.id, key: entry.id, entry, watcher, problem: undefined };
  // The preview shows the message for a yes that has held, whatever the first look found.
  const rules = { ...subjectOf(slot, home.settings).rules, holdsFor: 0, expects: undefined };
  const answered = (from: LooseEntry, answer: Answer, at = now) =>
    step({ entry: from, rules }, { type: 'answered', answer, at }, at);
  const no = { yes: false, seen: UNKNOWN };
  const fired = answered(entry, {
    yes: true,
    seen: UNKNOWN,
    ...(look?.answer === 'yes' && { seen: look.seen, data: look.data, outcome: look.outcome ?? undefined }),
  });
  const doubt = { key: '', seen: '(what came)', why: '(the reason)' };
  const checkedToTheEnd = { ...entry, last_checked_at: stamp(expiresAt) };
  const ways = [
    fired,
    lateAt !== undefined && answered(entry, no, lateAt),
    rules.tellsRecovery && answered(fired.entry, no),
    watcher.facts.hasDoubts && !expectedEvery(entry) && answered(entry, { ...no, maybes: [doubt] }),
    moment === undefined &&
      step({ entry, rules: { ...rules, lateAt: undefined } }, { type: 'time passed' }, expiresAt),
  ];
  return ways.flatMap((way) =>
    (way ? way.events.slice(0, 1) : []).map((happening) => {
      const event = eventFor(happening, { ...slot, entry: checkedToTheEnd }, registry, now);
      return messageFor({ ...event, id: 'ID', at: stamp(now), unless: undefined });
    }),
  );
}

/** What `add` would answer, and the messages that the watcher may send. Nothing is stored or sent. */
export async function preview(home: Home, request: NewWatcher): Promise<Preview> {
  const state = new State(home);
  const { draft, stored } = await admit(state, { watcher: request });
  if (!draft) return { ...stored, messages: [], to: [] };
  const { watcher } = draft;
  const registry = state.latest;
  return {
    ...stored,
    messages: possibleMessages(watcher, stored.first_look, registry),
    to: watcherAddressees(watcher.entry, home.settings) ?? [],
  };
}
