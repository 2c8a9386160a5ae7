import { parseTime, stamp } from '../core/time.js';
import { own, type JsonObject } from '../core/values.js';
import type { Entry } from '../core/watcher.js';
import type { Home } from '../home/home.js';
import type { Kind } from '../kinds/kind.js';
import { factsOf, kindNamed } from '../kinds/table.js';
import { absoluteGlob, absolutePath } from '../system/paths.js';

/**
 * A valid entry's config in the form that means the same in any file. In the registry a path starts at the home
 * and a time is in UTC, but in a file a path starts at the file and a time is in the user's zone.
 */
export function portableConfig(
  { kind: name, config }: Pick<Entry, 'kind' | 'config'>,
  home: Home,
): JsonObject {
  const kind = kindNamed(name);
  const zone = factsOf({ kind: name, config }).date?.zone;
  const implied = { ...(own(kind.fields, 'cwd') && { cwd: '.' }), ...(zone && { timezone: zone }) };
  const fromHome = { ...home, world: { ...home.world, cwd: () => home.directory } };
  const portable = withAbsolutePaths(kind, { ...config, ...implied, ...config }, fromHome);
  for (const [key, value] of Object.entries(portable))
    if (own(kind.fields, key)?.form === 'time') portable[key] = stamp(parseTime(String(value), { zone }));
  return portable;
}

/** Makes a config's paths absolute, since cron will not start in the user's current directory. */
export function withAbsolutePaths(kind: Kind, config: JsonObject, { world }: Home): JsonObject {
  const entries = Object.entries(config).map(([key, value]) => {
    const form = own(kind.fields, key)?.form;
    if (typeof value !== 'string' || value === '' || (form !== 'path' && form !== 'glob'))
      return [key, value];
    return [key, (form === 'path' ? absolutePath : absoluteGlob)(value, world.cwd(), world.env)];
  });
  return Object.fromEntries(entries) as JsonObject;
}
