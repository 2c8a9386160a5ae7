import { UserError } from '../../core/errors.js';
import { hasEnded, lifeOf } from '../../core/phase.js';
import type { Applied, AppliedChange, CheckReport } from '../../core/reports.js';
import type { ApplyOptions } from '../../core/requests.js';
import { count } from '../../core/text.js';
import { canonicalJson } from '../../core/values.js';
import { textOr, type Watcher } from '../../core/watcher.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import { stateOf } from '../../engine/registry/entry.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { writeEndedDefinitions } from '../../store/ended-definitions.js';
import { commandFor, requireValidConfig, type Home } from '../../home/home.js';
import { projectOf } from '../../home/project.js';
import { takeFirstLooks, warningsFor } from '../watchers/admission.js';
import { ARMED_ANEW, ATTEMPTS, SPENT } from '../watchers/revise.js';
import { type DefinitionFile, readDefinitions } from '../../definitions/file.js';
import { type Holders, holdersOf, stillEnded } from './holders.js';
import { heldBy } from '../../definitions/origin.js';
import { changedKeys, type Planned, Planner } from './plan.js';
import { keyOfField } from '../../definitions/schema.js';

type Looks = Map<Watcher, CheckReport>;

async function lookFirst(
  plans: readonly Planned[],
  registry: Registry,
  check: boolean | undefined,
): Promise<Looks> {
  const definitions = new Map(plans.map(({ next, definition }) => [next?.watcher, definition]));
  const blame = (watcher: Watcher, error: UserError) => definitions.get(watcher)?.blame(error);
  const look = (arming: boolean) => {
    const watchers = plans.flatMap(({ next }) => (next?.looks && next.arming === arming ? next.watcher : []));
    return takeFirstLooks(registry, watchers, { check, arming, blame });
  };
  return new Map([...(await look(true)), ...(await look(false))]);
}

/** Whether a plan still fits the registry. A sweep may have checked the watchers that the plan leaves alone. */
function stillFits({ held }: Holders, plans: readonly Planned[]): boolean {
  return plans.every(({ before, next, action }, index) => {
    const { slot, pruned } = held[index] ?? {};
    if (!slot || !before) return !slot && !before && (action === 'added' || pruned !== undefined);
    const [found, planned] = [slot.entry, before].map((entry) => canonicalJson(next ? entry : heldBy(entry)));
    return found === planned;
  });
}

/** Ends a file's hold on a watcher, so that the same definition would be a new watcher. */
function release(slot: Slot, registry: Registry): void {
  registry.touch(slot, (entry) => delete stateOf(entry)?.origin);
  if (hasEnded(slot.entry)) registry.change(slot, 'noted', { ...slot.entry }, 'no longer in its file');
  else cancelWatcher(registry, slot);
}

const cancellations = (dropped: readonly Slot[]) =>
  dropped
    .filter(({ entry }) => !hasEnded(entry))
    .map(({ id, entry }): AppliedChange => ({
      action: 'cancelled',
      key: String(entry.key),
      project: projectOf(entry),
      id,
      title: textOr(entry.title, null),
      changed: [],
      first_look: null,
    }));

/** Stores a plan in one write of the registry. Returns the cancelled watchers, or undefined if the plan is outdated. */
function store(
  file: DefinitionFile,
  plans: readonly Planned[],
  registry: Registry,
): AppliedChange[] | undefined {
  const holders = holdersOf(file, registry);
  const isIdTaken = plans.some(({ before, next }) => next && !before && registry.find(next.watcher.entry.id));
  if (isIdTaken || !stillFits(holders, plans)) return undefined;
  const cancelled = cancellations(holders.dropped);
  for (const slot of holders.dropped) release(slot, registry);
  for (const [index, { next, action }] of plans.entries()) {
    if (!next) continue;
    const slot = holders.held[index]?.slot;
    const entry = structuredClone(next.watcher.entry);
    if (slot)
      registry.replace(
        slot,
        action === 'renewed' ? 'renewed' : action === 'unchanged' ? 'noted' : 'edited',
        entry,
      );
    else registry.add(entry);
  }
  return cancelled;
}

function reportOf(plan: Planned, looks: Looks, dryRun: boolean): AppliedChange {
  const { action, status, not_renewed, definition, before, next } = plan;
  const entry = next?.watcher.entry ?? before;
  return {
    action,
    key: definition.request.key,
    project: definition.request.project,
    id: (dryRun ? before : entry)?.id ?? null,
    title: textOr(entry?.title, null),
    changed: before && next ? changedKeys(before, next.watcher.entry).map(keyOfField) : [],
    status,
    not_renewed,
    first_look: (next && looks.get(next.watcher)) ?? null,
  };
}

/** Warns of what an edit does beyond its own words. */
function consequencesOf({ definition, before, next }: Planned): string[] {
  if (!before || !next || hasEnded(before)) return [];
  const { key } = definition.request;
  if (hasEnded(next.watcher.entry)) return [`${key}: ${SPENT}.`];
  const hasHistory = stateOf(before)?.memory !== undefined || lifeOf(before).phase.name === 'true';
  return next.arming && hasHistory ? [`${key}: ${ARMED_ANEW}`] : [];
}

/**
 * Makes the registry agree with a file of definitions. First looks are taken outside the lock, so the work
 * starts over if a watcher that it changes has changed meanwhile.
 */
export async function apply(home: Home, source: string, options: ApplyOptions = {}): Promise<Applied> {
  const { dryRun = false, renew = false, allowEmpty, check } = options;
  requireValidConfig(home);
  const file = await readDefinitions(home, source);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const draft = new State(file.home).read();
    const { held, dropped } = holdersOf(file, draft);
    let cancelled: AppliedChange[] | undefined = cancellations(dropped);
    if (held.length === 0 && dropped.length > 0 && !allowEmpty)
      throw new UserError(
        `Nothing was changed. The file defines no watcher, but holds ${count(dropped.length, 'watcher')}. To cancel all that it holds: ${commandFor(home, 'apply', source, '--allow-empty')}`,
      );
    const plans = await new Planner(file, draft, renew).plan(held);
    const looks: Looks = dryRun ? new Map() : await lookFirst(plans, draft, check);
    const state = new State(home);
    if (!dryRun && (dropped.length > 0 || plans.some(({ next }) => next)))
      cancelled = await state.change((registry) => store(file, plans, registry));
    if (!cancelled) continue;
    // The list of ended definitions is changed last. An entry in the registry counts before that list.
    if (!dryRun && (held.length > 0 || allowEmpty) && stillEnded(file, draft))
      await state.change((registry) => {
        const needed = stillEnded(file, registry);
        if (needed) writeEndedDefinitions(home, needed);
      });
    const started = plans.flatMap(({ next }) => (next?.looks ? next.watcher : []));
    return {
      name: file.name,
      dry_run: dryRun,
      watchers: [...plans.map((plan) => reportOf(plan, looks, dryRun)), ...cancelled],
      warnings: [...plans.flatMap(consequencesOf), ...(started.length > 0 ? warningsFor(home, started) : [])],
    };
  }
  throw new UserError('Nothing was changed, since the watchers kept changing meanwhile. Try again.');
}
