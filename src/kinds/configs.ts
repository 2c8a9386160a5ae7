// These functions edit and show the config of any kind.

import { shownUrl } from '../core/secrets/addresses.js';
import { parseTime } from '../core/time.js';
import type { JsonObject } from '../core/values.js';
import { formatLocal } from '../core/zone.js';
import { parseWebUrl } from '../system/http.js';
import { ifValid, type Kind } from './kind.js';

/** The key of the date that `renew` can move, if the kind has one. */
export function dateKeyOf(kind: Kind | undefined): string | undefined {
  return Object.entries(kind?.fields ?? {}).find(([, { zoneKey }]) => zoneKey)?.[0];
}

/** Merges an edit's `changed` keys into `config`. `timezone` is the zone that was given with the edit, if any. */
export function mergeConfig(
  config: JsonObject,
  changed: JsonObject,
  { kind, formerKind, timezone }: { kind: Kind; formerKind: Kind | undefined; timezone: string | undefined },
): void {
  const fields = Object.entries(kind.fields);
  for (const [key, { excludes }] of [...Object.entries(formerKind?.fields ?? {}), ...fields]) {
    if (excludes && key in changed) delete config[excludes];
    if (excludes && excludes in changed) delete config[key];
  }
  Object.assign(config, changed);
  for (const [key, { describes, zoneKey }] of fields) {
    const isOutdated = describes && (describes in changed || config[describes] === undefined);
    if (isOutdated && !(key in changed)) delete config[key];
    if (zoneKey && timezone && key in changed) config[zoneKey] = timezone;
  }
}

/**
 * The config as `show` prints it: without the secrets of a URL, and with a date in its own zone. The kind is not
 * asked, since an entry's kind may be mistyped.
 */
export function shownConfig(config: JsonObject): JsonObject {
  const { date, timezone: zone } = config;
  const url = parseWebUrl(String(config.url));
  const isDate = typeof date === 'string' && typeof zone === 'string';
  const shownDate = isDate && ifValid(() => formatLocal(parseTime(date, { zone }), zone));
  return { ...config, ...(url && { url: shownUrl(url) }), ...(shownDate && { date: shownDate }) };
}
