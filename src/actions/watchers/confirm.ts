import { UserError } from '../../core/errors.js';
import { firstOf, type WatcherEvent } from '../../core/message.js';
import { lifeOf, maybeReport, openMaybes, type KeptMaybe, type MaybeReport } from '../../core/phase.js';
import type { Confirmed } from '../../core/reports.js';
import { publicEntry, type Entry } from '../../core/watcher.js';
import { advance } from '../../engine/lifecycle/advance.js';
import { cancelSuperseded } from '../../engine/lifecycle/supersede.js';
import { view } from '../../engine/lifecycle/view.js';
import { asksAnother } from '../../engine/registry/fingerprint.js';
import { identityOf, Registry, type Slot } from '../../engine/registry/registry.js';
import type { Home } from '../../home/home.js';
import { eventWithId, lastEvent } from '../../views/events.js';
import { requireSlot } from '../../views/names.js';
import { defineAction, titlesOf } from '../action.js';

/** Looks up the id of a maybe, or of its reminder, in the journal. Returns the ids of the watcher and the maybe. */
function findMaybeInJournal(name: string, home: Home): { watcher: string; id: string } | undefined {
  const maybesOf = ({ watchers: [watcher] }: WatcherEvent) => (watcher?.data.maybes ?? []) as MaybeReport[];
  const own = eventWithId(home, name);
  const named =
    own ??
    lastEvent(home, (event) => event.type === 'maybe' && maybesOf(event).some(({ id }) => id === name));
  const [watcher] = named?.watchers ?? [];
  if (!named || !watcher) return undefined;
  const { id, type, confirmed } = firstOf(named);
  if (type !== 'maybe' && !confirmed)
    throw new UserError(
      `${name} is not a maybe, so there is nothing to confirm. To clear it: watchers ack ${name}`,
      { field: 'id' },
    );
  return { watcher: watcher.id, id: own ? id : name };
}

function whyRefused({ id, entry }: Slot, maybe: string | undefined): string {
  if (entry.status === 'cancelled') return `${id} was cancelled, so there is nothing to confirm.`;
  if (maybe === undefined) return `${id} has no maybe to confirm.`;
  return `${maybe} can no longer be confirmed: ${id} has since fired, been ended or been asked something else.`;
}

function maybeNamed(name: string, registry: Registry): { slot: Slot; maybe: KeptMaybe } {
  const confirmable = ({ entry }: Slot) => (asksAnother(entry) ? [] : openMaybes(lifeOf(entry)));
  const holder = registry.slots.find((each) => confirmable(each).some(({ id }) => id === name));
  const told = holder
    ? { watcher: holder.id, id: name }
    : name.startsWith('e-')
      ? findMaybeInJournal(name, registry.home)
      : undefined;
  const slot = requireSlot(registry, told?.watcher ?? name);
  const maybe = confirmable(slot).findLast(({ id }) => id === (told?.id ?? id));
  if (!maybe) throw new UserError(whyRefused(slot, told?.id), { field: 'id' });
  return { slot, maybe };
}

/** Makes a maybe the trigger. `name` is the maybe's id, or names a watcher to mean its newest maybe. */
export const confirm = defineAction<{ name: string }, Confirmed>({
  prepare(state, { name }) {
    const { id } = maybeNamed(name, state.read()).maybe;
    return ({ registry, home, now }) => {
      const { slot, maybe } = maybeNamed(id, registry);
      advance(registry, slot, { type: 'confirmed', maybe: id });
      const cancelled = cancelSuperseded(registry)
        .map(identityOf)
        .map((each) => ({ id: each.id, title: each.title }));
      const { watching } = view(slot, home.settings, now);
      return { entry: publicEntry(slot.entry) as Entry, maybe: maybeReport(maybe), watching, cancelled };
    };
  },
  words: ({ entry }) => `Confirmed ${titlesOf([entry])}`,
  isUndoable: () => true,
});
