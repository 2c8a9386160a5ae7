import { parseTime, stamp } from '../../core/time.js';
import { type JsonObject, own } from '../../core/values.js';
import type { Entry } from '../../core/watcher.js';
import { kindNamed } from '../../engine/registry/validate.js';
import type { Home } from '../../store/home.js';
import { withAbsolutePaths } from '../typed-input.js';

/**
 * A valid entry's config in the form that means the same in any file. In the registry a path starts at the home
 * and a time is in UTC, but in a file a path starts at the file and a time is in the user's zone.
 */
export function portableConfig(
  { kind: name, config }: Pick<Entry, 'kind' | 'config'>,
  home: Home,
): JsonObject {
  const kind = kindNamed(name);
  const zone = kind.date?.(config).zone;
  const implied = { ...(own(kind.fields, 'cwd') && { cwd: '.' }), ...(zone && { timezone: zone }) };
  const fromHome = { ...home, world: { ...home.world, cwd: () => home.directory } };
  const portable = withAbsolutePaths(kind, { ...config, ...implied, ...config }, fromHome);
  for (const [key, value] of Object.entries(portable))
    if (own(kind.fields, key)?.form === 'time') portable[key] = stamp(parseTime(String(value), { zone }));
  return portable;
}
