import { stringify } from 'smol-toml';
import { formatDuration, MINUTE, tryDuration } from '../core/duration.js';
import { OPTIONS, storedValue, type NamedOption } from '../core/options.js';
import type { Exported } from '../core/reports.js';
import { masked } from '../core/secrets/inline.js';
import { count, quoted } from '../core/text.js';
import { stamp, timeIfValid } from '../core/time.js';
import { canonicalJson, mapStrings, withoutUndefined, type JsonObject } from '../core/values.js';
import { isOngoing, type StoredEntry } from '../core/watcher.js';
import { heldBy } from '../definitions/origin.js';
import { portableConfig } from '../definitions/portable.js';
import { keyOfField } from '../definitions/schema.js';
import { isMeantToLast } from '../engine/lifecycle/expiring.js';
import { endedAs } from '../engine/registry/entry.js';
import type { Slot } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import { requireValidConfig, type Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { defaultCadenceMinutes, defaultTitle } from '../kinds/defaults.js';
import { isJob } from '../kinds/job.js';
import { awaitedBy, kindNamed } from '../kinds/table.js';
import { maskedConfig } from '../secrets/configs.js';

/** Writes a duration exactly. `formatDuration` keeps only the two largest units. */
function durationText(duration: number): string {
  const short = formatDuration(duration);
  return tryDuration(short) === duration ? short : `${duration}ms`;
}

/** An option as it would be typed, or undefined if the entry does not have it. */
function typedOption(entry: StoredEntry, option: NamedOption): unknown {
  const value = storedValue(entry, option);
  if (option.inMinutes) return durationText(Math.max(1, Math.round(Number(value) * MINUTE)));
  if (!value || String(value as string).trim() === '') return option.name === 'escalate' ? '' : undefined;
  return option.form === 'time' ? stamp(timeIfValid(value) ?? 0) : value;
}

/** An entry's options, without those that `apply` would fill in by itself or would refuse. */
function optionsOf(entry: StoredEntry): JsonObject {
  const kind = kindNamed(entry.kind);
  const isLeftOut: Partial<Record<NamedOption['name'], boolean>> = {
    title: entry.title === defaultTitle(kind, entry),
    every: entry.cadence_minutes === defaultCadenceMinutes(entry),
    // With a fixed date in the file, `apply --renew` could not renew the watcher.
    expires: isMeantToLast(entry),
    max_events: isOngoing(entry),
    otherwise: !entry.late_at,
  };
  const options = OPTIONS.filter(({ name }) => !isLeftOut[name]);
  return withoutUndefined(
    Object.fromEntries(options.map((each) => [keyOfField(each.name), typedOption(entry, each)])),
  );
}

function whyLeftOut({ watcher }: Slot, { secrets }: Home): string | undefined {
  if (!watcher) return 'its entry is invalid';
  const { kind, config } = watcher.entry;
  if (isJob({ kind })) return 'it is a job';
  const options = optionsOf(watcher.entry);
  const shown = mapStrings([maskedConfig(config), mapStrings(options, masked)], secrets.redactKnown);
  return canonicalJson(shown) === canonicalJson([config, options]) ? undefined : 'it holds a secret';
}

/** Names each entry's table by its key, or else by its id. A key that two projects have gets a number. */
function tableNames(entries: readonly StoredEntry[]): Map<string, string> {
  const taken = new Set(entries.map(({ id }) => id));
  return new Map(
    entries.map(({ id, key }) => {
      let name = key || id;
      for (let copy = 2; name !== id && taken.has(name); copy++) name = `${key}-${copy}`;
      taken.add(name);
      return [id, name];
    }),
  );
}

function tableOf(entry: StoredEntry, names: Map<string, string>, home: Home): JsonObject {
  const nameOf = (id: unknown) => names.get(String(id)) ?? id;
  const { watcher: awaited } = awaitedBy(entry);
  const config = Object.entries(portableConfig(entry, home)).map(
    ([key, value]) => [key, value === awaited ? nameOf(value) : value] as const,
  );
  const { key, ...options } = optionsOf(entry);
  if (options.unless) options.unless = nameOf(options.unless);
  return {
    kind: entry.kind,
    ...Object.fromEntries(config),
    ...options,
    ...(key && key !== nameOf(entry.id) ? { key } : {}),
  };
}

/** Writes the active watchers as a file of definitions. */
export function exportDefinitions(home: Home): Exported {
  requireValidConfig(home);
  const registry = sharedState(home).read();
  const active = registry.slots.filter(({ entry }) => isInProject(entry, home) && !endedAs(entry, registry));
  const judged = active.map((slot) => ({ slot, why: whyLeftOut(slot, home) }));
  const entries = judged.flatMap(({ slot, why }) => (why ? [] : (slot.watcher?.entry ?? [])));
  const names = tableNames(entries);
  const watch = Object.fromEntries(
    entries.map((entry) => [names.get(entry.id) ?? entry.id, tableOf(entry, names, home)]),
  );
  const files = entries.flatMap((entry) => heldBy(entry)?.file ?? []);
  return {
    text: entries.length > 0 ? `${stringify({ watch }).trimEnd()}\n` : '',
    left_out: judged.flatMap(({ slot, why }) => (why ? { id: slot.id, why } : [])),
    warnings: [...new Set(files)].map(
      (file) =>
        `The file ${quoted(file)} holds ${count(files.filter((each) => each === file).length, 'watcher')} of these. In this home, no file of another name can apply them.`,
    ),
  };
}
