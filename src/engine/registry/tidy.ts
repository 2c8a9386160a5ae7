// Entries are written by hand and by scripts. What has only one reading is put into the schema's form, not refused.
import type { Fields } from '../../core/fields.js';
import { digest } from '../../core/ids.js';
import { OPTIONS } from '../../core/options.js';
import { canonicalJson, isObject, type JsonObject, own } from '../../core/values.js';
import { STATUSES } from '../../core/watcher.js';
import { kinds } from '../../kinds/table.js';

function inItsType(value: unknown, { type, enum: choices }: JsonObject): unknown {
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
      return schema && value === null ? [] : [[key, schema ? inItsType(value, schema) : value]];
    }),
  );
}

/** A copy with "Active" as "active", "60" as 60, and so on. What has no such reading is left for validation to name. */
export function tidied(entry: JsonObject): JsonObject {
  const tidy = { ...entry };
  if (typeof entry.id === 'number') tidy.id = String(entry.id);
  // The status stays the same one, and only its spelling changes.
  if (typeof entry.status === 'string')
    tidy.status = inItsType(entry.status.replace(/^canceled$/i, 'cancelled'), { enum: STATUSES });
  if (typeof entry.kind === 'string')
    tidy.kind = inItsType(entry.kind.replaceAll('-', '_'), { enum: Object.keys(kinds) });
  for (const { storedAs, schema, inMinutes, ignoresOtherTypes } of OPTIONS) {
    if (storedAs in entry && !ignoresOtherTypes)
      tidy[storedAs] = inItsType(entry[storedAs], inMinutes ? { type: 'number' } : schema);
  }
  const kind = own(kinds, String(tidy.kind));
  if (kind && isObject(entry.config)) tidy.config = tidyConfig(entry.config, kind.fields);
  return tidy;
}

/** The same each time, so that a script which writes the entry again does not make a second watcher of it. */
export function derivedId({ title, kind, config, escalate, expires_at }: JsonObject): string {
  return `w-${digest(canonicalJson([title, kind, config, escalate, expires_at])).slice(0, 7)}`;
}
