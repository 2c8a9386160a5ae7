// Entries are written by hand and by scripts. A value with only one possible meaning is converted to the
// schema's form rather than refused.
import type { Fields } from '../../core/fields.js';
import { digest } from '../../core/ids.js';
import { OPTIONS } from '../../core/options.js';
import { canonicalJson, isObject, type JsonObject, own } from '../../core/values.js';
import { STATUSES } from '../../core/watcher.js';
import { kinds } from '../../kinds/table.js';

export function coerced(value: unknown, { type, enum: choices }: JsonObject): unknown {
  if (typeof value !== 'string') return value;
  const text = value.trim().toLowerCase();
  if (Array.isArray(choices)) return choices.includes(text) ? text : value;
  if (type === 'integer' || type === 'number') return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : value;
  if (type === 'boolean') return text === 'true' || text === 'false' ? text === 'true' : value;
  return type === 'array' && /^[^,]+$/.test(value) ? [value] : value;
}

function tidyConfig(config: JsonObject, fields: Fields): JsonObject {
  return Object.fromEntries(
    Object.entries(config).flatMap(([key, value]) => {
      const schema = own(fields, key)?.schema;
      return schema && value === null ? [] : [[key, schema ? coerced(value, schema) : value]];
    }),
  );
}

/**
 * Copies an entry with "Active" as "active", "60" as 60, and so on. Values that cannot be converted are left
 * for validation to report.
 */
export function tidied(entry: JsonObject): JsonObject {
  const tidy = { ...entry };
  if (typeof entry.id === 'number') tidy.id = String(entry.id);
  // Only the spelling of the status changes here, never its meaning.
  if (typeof entry.status === 'string')
    tidy.status = coerced(entry.status.replace(/^canceled$/i, 'cancelled'), { enum: STATUSES });
  if (typeof entry.kind === 'string')
    tidy.kind = coerced(entry.kind.replaceAll('-', '_'), { enum: Object.keys(kinds) });
  for (const { storedAs, schema, inMinutes, ignoresOtherTypes } of OPTIONS) {
    if (storedAs in entry && !ignoresOtherTypes)
      tidy[storedAs] = coerced(entry[storedAs], inMinutes ? { type: 'number' } : schema);
  }
  const kind = own(kinds, String(tidy.kind));
  if (kind && isObject(entry.config)) tidy.config = tidyConfig(entry.config, kind.fields);
  return tidy;
}

/**
 * Derives an id from an entry's content, so that a script which writes the entry again does not make a second
 * watcher.
 */
export function derivedId({ title, kind, config, escalate, expires_at }: JsonObject): string {
  return `w-${digest(canonicalJson([title, kind, config, escalate, expires_at])).slice(0, 7)}`;
}
