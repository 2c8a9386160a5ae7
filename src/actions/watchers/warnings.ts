// These warnings come with a watcher that was added or revised.

import { DAY, formatDuration, formatRelative } from '../../core/duration.js';
import { hasEnded } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import { cadenceOf } from '../../core/schedule.js';
import { quoted } from '../../core/text.js';
import { isOngoing, mostEvents, publicEntry, type StoredEntry, type Watcher } from '../../core/watcher.js';
import { stateOf, type LooseEntry } from '../../engine/registry/entry.js';
import type { Registry } from '../../engine/registry/registry.js';
import type { Home } from '../../home/home.js';
import { kindOf } from '../../kinds/table.js';
import { isLiveRunning } from '../../store/live-note.js';
import { shellOnlyVariables } from '../../views/shell-only.js';
import { noChannelWarning, sweepsStopped } from '../../views/status.js';
import type { Draft } from './drafts.js';

export const ARMED_ANEW =
  'It asks something else now, so it starts afresh: what has come until now will not be told.';
export const SPENT = 'It has fired as often as it now may, and is no longer watched';

/** Warns if a date watcher seems meant to repeat. A date comes once, whatever the cadence and `max_events` are. */
function cannotRepeat(watchers: readonly Watcher[]): string[] {
  const meantToRepeat = watchers.some(
    (watcher) => watcher.moment !== undefined && (mostEvents(watcher.entry) > 1 || cadenceOf(watcher) >= DAY),
  );
  return meantToRepeat
    ? [
        'A date fires once, and does not repeat. For one that comes again: watchers ledger add TITLE --due DATE --repeat monthly',
      ]
    : [];
}

/** Warns of an `unless` that seems meant as a dependency, or whose target expires first and so cannot cancel the watcher. */
export function unlessWarnings(
  { entry, moment, lateAt }: Watcher,
  find: (id: string) => Watcher | undefined,
): string[] {
  const target = find(entry.unless ?? '');
  if (target && isOngoing(entry) && isOngoing(target.entry))
    return [
      `${entry.id} ends for good the first time that ${target.entry.id} fires. If it only depends on that, leave unless out: what fails together is told in one message.`,
    ];
  if (!target || target.expiresAt >= (moment ?? lateAt ?? 0)) return [];
  const { id } = target.entry;
  return [
    `${id}, which its unless names, expires first, and then cannot cancel it. To prevent that: watchers renew ${id}`,
  ];
}

/** Warns of anything that would prevent or delay a new watcher's message. */
export function warningsFor(home: Home, watchers: readonly Watcher[]): string[] {
  const { every } = home.settings.sweep;
  const tooOften = watchers.some((watcher) => cadenceOf(watcher) < every);
  const tooShort = watchers.find(({ expiresAt, moment = home.world.now() }) => expiresAt - moment < every);
  return [
    sweepsStopped(home),
    noChannelWarning(home),
    ...shellOnlyVariables(
      home,
      watchers.map(({ entry }) => entry.kind),
    ).map(({ name, fix }) => `${name} is set in your shell, but scheduled sweeps will not have it. ${fix}`),
    ...cannotRepeat(watchers),
    tooOften &&
      !isLiveRunning(home) &&
      `Sweeps run every ${formatDuration(every)}, so it is checked no more often than that. For a quicker answer: watchers wait ID`,
    tooShort &&
      !isLiveRunning(home) &&
      `It expires ${formatRelative(tooShort.expiresAt, home.world.now())}, which may be before a sweep can see it fire.`,
  ].filter((warning) => typeof warning === 'string');
}

/** Warns that a list was replaced, since whoever gives one more `ignore` may expect it to be added. */
function droppedFromLists(before: LooseEntry, entry: StoredEntry): string[] {
  return Object.entries(kindOf(entry)?.fields ?? {}).flatMap(([key, { form }]) => {
    const [was, now] = [before.config?.[key], entry.config[key]];
    const dropped =
      form === 'lines' && Array.isArray(was) && Array.isArray(now)
        ? was.filter((item) => !now.includes(item))
        : [];
    return dropped.length > 0
      ? `${key} no longer has ${quoted(dropped)}. An edit replaces the list, so give all that it should have.`
      : [];
  });
}

function definedElsewhere(entry: StoredEntry): string[] {
  const file = stateOf(entry)?.origin?.file;
  return file
    ? [`It is defined in the file ${quoted(file)}. Change it there too, or the next apply may undo this.`]
    : [];
}

/** Warns that renewing a watcher does not bring back the watchers that its trigger cancelled. */
function cancelledBy({ id }: StoredEntry, { slots }: Registry): string[] {
  return slots
    .filter(({ entry }) => entry.unless === id && entry.status === 'cancelled')
    .map(
      (slot) =>
        `${slot.id}, whose unless names it, is still cancelled. To watch that again: watchers renew ${slot.id}`,
    );
}

function warningsOfRevision(
  { watcher, before = {}, change, forgets, look }: Draft,
  registry: Registry,
): string[] {
  const { entry } = watcher;
  const wasEnded = hasEnded(before);
  if (hasEnded(entry))
    return [
      `${wasEnded ? `It is still ${entry.status}` : SPENT}. To watch again: watchers renew ${entry.id}`,
    ];
  const losesHistory = forgets && look?.answer !== 'yes';
  return [
    ...cannotRepeat([watcher]),
    ...droppedFromLists(before, entry),
    ...(before.unless === entry.unless ? [] : unlessWarnings(watcher, (id) => registry.find(id)?.watcher)),
    ...(wasEnded ? cancelledBy(entry, registry) : []),
    ...(change === 'edited' ? [...(losesHistory ? [ARMED_ANEW] : []), ...definedElsewhere(entry)] : []),
  ];
}

/** What `edit`, `renew` and `ignore` say of a draft that they have stored. */
export function revisionReport(draft: Draft, registry: Registry): Stored {
  const entry = publicEntry(draft.watcher.entry);
  return {
    entry,
    created: false,
    first_look: draft.look ?? null,
    warnings: warningsOfRevision(draft, registry),
  };
}
