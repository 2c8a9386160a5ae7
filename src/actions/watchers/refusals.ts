// `add` and `edit` stop at the first fault. A form shows all of them at once, and finds the others here.
import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { OPTIONS, watcherOptions } from '../../core/options.js';
import type { WatcherChanges } from '../../core/requests.js';
import type { JsonObject } from '../../core/values.js';
import { State } from '../../engine/registry/state.js';
import { kindOf } from '../../kinds/table.js';
import type { Home } from '../../home/home.js';
import { withLinkIds } from '../../views/names.js';
import { TypedInput } from '../typed-input.js';
import { admitConfig, requireLinks } from './admission.js';

/** Runs a test, and gives the refusal that it throws, if it throws one. */
export async function refusalsFrom(test: () => unknown): Promise<UserError[]> {
  try {
    await test();
    return [];
  } catch (error) {
    if (error instanceof UserError) return [error];
    throw error;
  }
}

/** Tries a config again without each refused key. A refusal that only follows from leaving a key out is skipped. */
async function refusalsOfConfig(input: TypedInput, name: string, typed: JsonObject): Promise<UserError[]> {
  const kind = kindOf({ kind: name });
  const [rest, leftOut, found] = [{ ...typed }, new Set<string>(), [] as UserError[]];
  while (kind) {
    const [error] = await refusalsFrom(async () =>
      admitConfig(input.home, name, await input.config(kind, rest), input.zone),
    );
    if (!error) break;
    if (!error.fields.some((field) => leftOut.has(field))) found.push(error);
    const key = error.field?.replace(/^config\./, '') ?? '';
    if (!Object.hasOwn(rest, key)) break;
    delete rest[key];
    leftOut.add(`config.${key}`);
  }
  return found;
}

/** Lists what is wrong with each of the options and keys. Nothing is checked or stored. */
export async function refusalsOf(home: Home, kind: string, changes: WatcherChanges): Promise<UserError[]> {
  const input = new TypedInput(home, undefined);
  const registry = new State(home).read();
  const ofOptions = OPTIONS.map(({ name }) =>
    refusalsFrom(async () => {
      requireLinks(registry, withLinkIds(await input.options({ [name]: changes[name] }), registry));
      if (name === 'by' && changes.by)
        await input.timeAhead('by', changes.by, MAX_LIFE_DAYS, watcherOptions.by);
    }),
  );
  return (await Promise.all([refusalsOfConfig(input, kind, changes.config ?? {}), ...ofOptions])).flat();
}
