import { DAY } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { hasEnded, lifeOf } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import type { Renewal } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { stamp, timeIfValid } from '../../core/time.js';
import { mostEvents, type StoredEntry } from '../../core/watcher.js';
import { patienceOf } from '../../engine/lifecycle/answers.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import type { Input } from '../../engine/lifecycle/step.js';
import { supersededBecause } from '../../engine/lifecycle/unless.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { validateConfig } from '../../engine/registry/validate.js';
import { requireValidConfig } from '../../home/home.js';
import { dateKeyOf } from '../../kinds/configs.js';
import { defaultLife } from '../../kinds/defaults.js';
import { isJob, whyJobIsNotRenewable } from '../../kinds/job.js';
import { factsOf, kindOf, kinds } from '../../kinds/table.js';
import { readableLoops } from '../../store/ledger.js';
import { eventWithId, watchersInNotice } from '../../views/events.js';
import { expiringSoon } from '../../views/list.js';
import { requireSlot } from '../../views/names.js';
import { defineAction, titlesOf } from '../action.js';
import { clearEvents } from '../events/clear.js';
import { TypedInput } from '../typed-input.js';
import { hasGeneratedTitle } from './admission.js';
import { revisedDraft, store, takeFirstLooks, type Draft } from './drafts.js';
import { refusalsFrom } from './refusals.js';
import { revisionReport } from './warnings.js';

/** The length of a watcher's last term, from its arming or renewal to its expiry. */
function lastTerm(entry: StoredEntry): number {
  const armedAt = timeIfValid(entry.armed_at) ?? timeIfValid(entry.created_at) ?? Infinity;
  return lifeOf(entry).term ?? Math.max(0, (timeIfValid(entry.expires_at) ?? 0) - armedAt);
}

/** An active watcher is extended, a cancelled watcher is armed anew, and any other carries on from where it ended. */
export async function renewal(
  entry: StoredEntry,
  { expires, date }: Renewal,
  input: TypedInput,
): Promise<Input> {
  const { home } = input;
  const { id } = entry;
  const wasEnded = hasEnded(entry);
  const dateKey = dateKeyOf(kindOf(entry));
  if (wasEnded && isJob(entry)) throw new UserError(whyJobIsNotRenewable(id));
  if (date !== undefined) {
    if (!dateKey) {
      const dated = Object.keys(kinds)
        .filter((name) => dateKeyOf(kinds[name]))
        .join(' or ');
      throw new UserError(
        (name) => `${name('date')} is for a ${dated} watcher, and ${id} is ${quoted(entry.kind)}.`,
      );
    }
    const hadGeneratedTitle = hasGeneratedTitle(entry, home);
    entry.config = { ...entry.config, [dateKey]: stamp(await input.time('date', date)) };
    if (hadGeneratedTitle)
      entry.title = validateConfig(entry.kind, entry.config, home.settings).title(entry.config);
  }
  const restarts = date !== undefined || (wasEnded && entry.status !== 'expired');
  validateConfig(entry.kind, entry.config, home.settings);
  const { moment, picksAtArming } = factsOf(entry);
  if (restarts && moment !== undefined && moment <= input.now) {
    throw new UserError(
      `The date of ${id} is past, so it would fire at once. Give a new one: watchers renew ${id} --date DATE`,
      { field: 'date' },
    );
  }
  // A watcher that goes on after meeting its deadline is waiting for nothing that could be late.
  const wasInTime = !restarts && lifeOf(entry).deadline?.was === 'met';
  const hasPassed = (timeIfValid(entry.late_at) ?? Infinity) <= input.now;
  const patience = hasPassed && !wasInTime ? patienceOf(entry) : undefined;
  // A deadline that has passed was for the earlier date.
  if (patience && date !== undefined) delete entry.late_at;
  else if (patience) entry.late_at = stamp(input.now + Math.min(patience, (MAX_LIFE_DAYS - 1) * DAY));
  const from = Math.max(input.now, wasEnded ? 0 : (timeIfValid(entry.expires_at) ?? 0));
  const awaited = [moment, timeIfValid(entry.starts_at), timeIfValid(entry.late_at)];
  const asForNew = Date.parse(input.defaultExpiry(defaultLife(entry), from, ...awaited));
  const term = lastTerm(entry);
  const byDefault = Math.max(asForNew, Date.parse(input.defaultExpiry(term, from)));
  const expiry = expires === undefined ? byDefault : await input.expiry(expires);
  entry.expires_at = stamp(expiry);
  if (patience && (timeIfValid(entry.late_at) ?? 0) >= expiry) delete entry.late_at;
  const anew =
    date !== undefined || (restarts && picksAtArming?.[mostEvents(entry) > 1 ? 'repeating' : 'once']);
  return { type: 'renewed', term: expires === undefined ? term : expiry - input.now, anew, patience };
}

export function requireNotSuperseded(entry: StoredEntry, registry: Registry): void {
  const reason = supersededBecause({ entry }, registry, readableLoops(registry.home));
  if (reason)
    throw new UserError(
      `${entry.id} would be cancelled at once: ${reason}. Remove the link first, with: watchers edit ${entry.id} --unset ${[entry.unless && 'unless', entry.linked_loop && 'loop'].filter(Boolean).join()}`,
    );
}

export interface Renewing extends Renewal {
  /** The id of an expiry notice stands for its watchers. Without names, the ongoing watchers that expire soon are meant. */
  names?: readonly string[];
  /** The events that the renewal answers. Each leaves the inbox if its watcher is renewed. */
  answers?: readonly string[];
}

export interface Renewed {
  renewed: Stored[];
  /** Why some watchers were not renewed, although others were. */
  refusal?: string;
  /** The watchers that had fired on a state, and fire again at once if that state still holds. */
  firesAgain: string[];
}

function slotsToRenew(state: State, names: readonly string[] | undefined): Slot[] {
  const registry = state.read();
  if (!names) return expiringSoon(state.home, state);
  const isStillExpired = (id: string) => registry.find(id)?.entry.status === 'expired';
  const meant = names.flatMap(
    (name) =>
      (registry.find(name) ? undefined : watchersInNotice(state.home, name)?.filter(isStillExpired)) ?? name,
  );
  return [...new Set(meant.map((name) => requireSlot(registry, name)))];
}

/** Renews watchers, or none if any name is unknown. One that cannot be renewed does not stop the others. */
export const renew = defineAction<Renewing, Renewed>({
  async prepare(state, { names, answers = [], ...asked }) {
    const { home } = state;
    requireValidConfig(home);
    const input = new TypedInput(home, asked.timezone);
    const drafts: Draft[] = [];
    const refused = new Map<string, UserError>();
    for (const { id, entry } of slotsToRenew(state, names)) {
      const [error] = await refusalsFrom(async () => {
        const draft = await revisedDraft(entry, input, (copy) => renewal(copy, asked, input));
        if (hasEnded(entry)) requireNotSuperseded(draft.watcher.entry, state.latest);
        drafts.push(draft);
      });
      if (error) refused.set(id, error);
    }
    const [first] = refused.values();
    if (first && drafts.length === 0) throw first;
    await takeFirstLooks(state.latest, drafts);
    const ids = drafts.map(({ watcher }) => watcher.entry.id);
    const refusal =
      first && `Renewed ${ids.join(', ')}, but not ${[...refused.keys()].join(', ')}: ${first.message}`;
    return (transaction, afterwards) => {
      const { registry } = transaction;
      store(registry, drafts);
      if (answers.length > 0)
        clearEvents(
          transaction,
          answers.filter((id) => ids.includes(eventWithId(home, id)?.watchers[0]?.id ?? '')),
        );
      if (refusal) afterwards(() => Promise.reject(new UserError(refusal)));
      const firesAgain = drafts.flatMap(({ before, watcher: { entry } }) =>
        before?.status === 'triggered' && subjectOf({ entry }, home.settings).rules.reportsState
          ? entry.id
          : [],
      );
      return { renewed: drafts.map((draft) => revisionReport(draft, registry)), refusal, firesAgain };
    };
  },
  words: ({ renewed }) => `Renewed ${titlesOf(renewed.map(({ entry }) => entry))}`,
  isUndoable: () => true,
});
