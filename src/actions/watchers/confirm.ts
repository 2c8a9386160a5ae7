import { UserError } from '../../core/errors.js';
import { firstOf } from '../../core/message.js';
import { lifeOf, maybeReport, openMaybes, type KeptMaybe, type MaybeReport } from '../../core/phase.js';
import type { Confirmed } from '../../core/reports.js';
import { publicEntry, type Entry, type StoredEntry } from '../../core/watcher.js';
import { releaseEnded } from '../../engine/checking/release.js';
import { advance } from '../../engine/lifecycle/advance.js';
import { cancelSuperseded } from '../../engine/lifecycle/supersede.js';
import { view } from '../../engine/lifecycle/view.js';
import { asksAnother } from '../../engine/registry/fingerprint.js';
import { identityOf, Registry, type Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import type { Home } from '../../home/home.js';
import { allRecords } from '../../store/journal-file.js';
import { requireSlot } from '../../views/names.js';
import type { ByReply } from './revise.js';

/** Looks up the id of a maybe, or of its reminder, in the journal. Returns the ids of the watcher and the maybe. */
function findMaybeInJournal(name: string, { files }: Home): { watcher: string; id: string } | undefined {
  for (const record of allRecords(files.journal, ['event'])) {
    if (record.type !== 'event') continue;
    const {
      id,
      type,
      watchers: [watcher],
    } = firstOf(record.event);
    const named = [
      record.event.id,
      ...((watcher?.data.maybes ?? []) as MaybeReport[]).map((each) => each.id),
    ];
    if (!watcher || !named.includes(name)) continue;
    if (type !== 'maybe')
      throw new UserError(
        `${name} is not a maybe, so there is nothing to confirm. To clear it: watchers ack ${name}`,
        { field: 'id' },
      );
    return { watcher: watcher.id, id: name === record.event.id ? id : name };
  }
  return undefined;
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
export async function confirm(home: Home, name: string, byReply?: ByReply): Promise<Confirmed> {
  const state = new State(home);
  // The name is first resolved without the lock, so that a mistyped id or home creates no files.
  const { id } = maybeNamed(name, state.read()).maybe;
  const { slot, maybe, cancelled } = await state.change((registry) => {
    const found = maybeNamed(id, registry);
    advance(registry, found.slot, { type: 'confirmed', maybe: id }, byReply?.used);
    const superseded = cancelSuperseded(registry).map(identityOf);
    registry.journal(...(byReply?.records(found.slot.entry as StoredEntry) ?? []));
    return { ...found, cancelled: superseded.map((each) => ({ id: each.id, title: each.title })) };
  });
  await releaseEnded(home, [slot]);
  const { watching } = view(slot, home.settings, home.world.now());
  return { entry: publicEntry(slot.entry) as Entry, maybe: maybeReport(maybe), watching, cancelled };
}
