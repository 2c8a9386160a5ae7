import { UserError } from '../../core/errors.js';
import { hasEnded } from '../../core/phase.js';
import type { Applied, AppliedChange } from '../../core/reports.js';
import type { ApplyOptions } from '../../core/requests.js';
import { count, quoted } from '../../core/text.js';
import { canonicalJson } from '../../core/values.js';
import { textOr } from '../../core/watcher.js';
import { readDefinitions, type DefinitionFile } from '../../definitions/file.js';
import { heldBy } from '../../definitions/origin.js';
import { keyOfField } from '../../definitions/schema.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step } from '../../engine/lifecycle/step.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { commandFor, requireValidConfig } from '../../home/home.js';
import { projectOf } from '../../home/project.js';
import { writeEndedDefinitions } from '../../store/ended-definitions.js';
import { defineAction, Outdated } from '../action.js';
import { store, takeFirstLooks, type Draft } from '../watchers/drafts.js';
import { ARMED_ANEW, SPENT, unlessWarnings, warningsFor } from '../watchers/warnings.js';
import { holdersOf, stillEnded, type Holders } from './holders.js';
import { changedKeys, Planner, type Planned } from './plan.js';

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
  const subject = subjectOf(slot, registry.home.settings);
  const { entry } = step(subject, { type: 'defined', origin: undefined }, registry.now);
  if (hasEnded(entry)) return registry.change(slot, 'noted', entry, 'no longer in its file');
  registry.update(slot, entry);
  cancelWatcher(registry, slot);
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

/** Stores a plan in one write of the registry. Returns the cancelled watchers. */
function storePlans(file: DefinitionFile, plans: readonly Planned[], registry: Registry): AppliedChange[] {
  const holders = holdersOf(file, registry);
  if (!stillFits(holders, plans)) throw new Outdated();
  const cancelled = cancellations(holders.dropped);
  for (const slot of holders.dropped) release(slot, registry);
  store(
    registry,
    plans.flatMap(({ next, action }) =>
      next ? { ...next, ...(action === 'unchanged' && { change: 'noted' as const }) } : [],
    ),
  );
  return cancelled;
}

function reportOf(plan: Planned, dryRun: boolean): AppliedChange {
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
    first_look: next?.look ?? null,
  };
}

/** Warns of what an edit does beyond its own words. */
function consequencesOf({ definition, before, next }: Planned): string[] {
  if (!before || !next || hasEnded(before)) return [];
  const { key } = definition.request;
  if (hasEnded(next.watcher.entry)) return [`${key}: ${SPENT}.`];
  return next.forgets ? [`${key}: ${ARMED_ANEW}`] : [];
}

/** Makes the registry agree with a file of definitions. */
export const apply = defineAction<ApplyOptions & { file: string | DefinitionFile }, Applied>({
  async prepare(state, input) {
    const { home } = state;
    const { dryRun = false, renew = false, allowEmpty, check } = input;
    requireValidConfig(home);
    // A pipe can be read only once, and the action may have to be prepared again.
    const file = (input.file =
      typeof input.file === 'string' ? await readDefinitions(home, input.file) : input.file);
    const registry = new State(file.home).read();
    const { held, dropped } = holdersOf(file, registry);
    if (held.length === 0 && dropped.length > 0 && !allowEmpty)
      throw new UserError(
        `Nothing was changed. The file defines no watcher, but holds ${count(dropped.length, 'watcher')}. To cancel all that it holds: ${commandFor(home, 'apply', file.source, '--allow-empty')}`,
      );
    const plans = await new Planner(file, registry, renew).plan(held);
    const drafts = plans.flatMap(({ next }) => next ?? []);
    const blame = (draft: Draft, error: UserError) =>
      plans.find(({ next }) => next === draft)?.definition.blame(error);
    if (!dryRun) await takeFirstLooks(registry, drafts, { check, blame });
    const started = drafts.flatMap(({ looks, watcher }) => (looks ? watcher : []));
    const warnings = [
      ...plans.flatMap(consequencesOf),
      ...started.flatMap((watcher) =>
        unlessWarnings(
          watcher,
          (id) => drafts.find((each) => each.watcher.entry.id === id)?.watcher ?? registry.find(id)?.watcher,
        ),
      ),
      ...(started.length > 0 ? warningsFor(home, started) : []),
    ];
    const report = (cancelled: AppliedChange[]): Applied => ({
      name: file.name,
      dry_run: dryRun,
      watchers: [...plans.map((plan) => reportOf(plan, dryRun)), ...cancelled],
      warnings,
    });
    const forgetsEnded = (held.length > 0 || allowEmpty) && stillEnded(file, registry);
    if (dryRun || (dropped.length + drafts.length === 0 && !forgetsEnded))
      return report(cancellations(dropped));
    return (transaction, afterwards) => {
      // The list of ended definitions is changed last. An entry in the registry counts before that list.
      if (forgetsEnded) afterwards(() => state.change((current) => forgetEnded(file, current)));
      return report(storePlans(file, plans, transaction.registry));
    };
  },
  words: ({ name }) => `Applied ${quoted(name)}`,
});

function forgetEnded(file: DefinitionFile, registry: Registry): void {
  const needed = stillEnded(file, registry);
  if (needed) writeEndedDefinitions(registry.home, needed);
}
