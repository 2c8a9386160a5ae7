// `inbox.json` holds the index without the events that are over for good, so that the inbox's cost follows what is open.

import { ownerOf } from '../core/message.js';
import type { Instant } from '../core/time.js';
import { FORMAT } from '../core/watcher.js';
import type { Home } from '../home/home.js';
import { readSealed, sealed } from './checkpoint.js';
import { indexOf, JournalIndex, type IndexedEvent } from './journal-index.js';
import type { JournalSummary } from './journal-summary.js';
import type { Folded } from './journal-view.js';

type Saved = Folded<IndexedEvent[]> & { v: number; at: Instant };

/** Fewer new bytes than this are read in less time than the cache takes to write. */
const LEAST_SPARED = 256 * 1024;

function readSaved({ files, world }: Home): Folded<JournalIndex> | undefined {
  return readSealed(files.inbox, (saved: Saved) => {
    // An event that was too old by a wrong clock is not over.
    if (saved.v !== FORMAT || saved.at > world.now()) return undefined;
    const view = new JournalIndex();
    for (const indexed of saved.view) view.events.set(indexed.event.id, indexed);
    return { ...saved, view };
  });
}

/** Adds the newest event of each type that the same watchers have had, since such an event may yet close an older one. */
function withSuccessors(kept: readonly IndexedEvent[], all: readonly IndexedEvent[]): IndexedEvent[] {
  const owners = new Set(kept.map(({ event }) => ownerOf(event)));
  const newest = all.filter(({ event }) => owners.has(ownerOf(event))).sort((a, b) => a.seq - b.seq);
  const byType = new Map(newest.map((each) => [`${each.event.type} ${ownerOf(each.event)}`, each]));
  const needed = new Set([...kept, ...byType.values()]);
  return all.filter((each) => needed.has(each));
}

/**
 * Reads the events that may be in the inbox, oldest first. `keepOnly` takes those that are not over for good by
 * this summary, and spares the next reader the others.
 */
export function inboxCandidates(
  home: Home,
  summary: JournalSummary,
): { events: IndexedEvent[]; keepOnly: (kept: readonly IndexedEvent[]) => void } {
  const { files, world } = home;
  const saved = readSaved(home);
  const quick = indexOf(files.journal, saved);
  const read = quick.view === saved?.view && quick.view.hasMissed ? indexOf(files.journal) : quick;
  const events = [...read.view.events.values()];
  const isSaved = read.view === saved?.view;
  const keepOnly = (kept: readonly IndexedEvent[]) => {
    const spared = read.offset - (isSaved ? saved.offset : 0);
    // A summary that is behind the index may not know why an event must stay.
    if (spared < LEAST_SPARED || read.view.seq > summary.seq) return;
    if (!isSaved && kept.length > events.length / 2) return;
    const next: Saved = { ...read, view: withSuccessors(kept, events), v: FORMAT, at: world.now() };
    try {
      world.disk.replaceUnflushed(files.inbox, sealed(next));
    } catch {
      // A home that cannot be written is read all the same, only more slowly.
    }
  };
  return { events, keepOnly };
}
