// This file reads a file of definitions, and words the errors that name its lines.

import fs from 'node:fs';
import path from 'node:path';
import { DamagedState, UnwritableState, UserError } from '../core/errors.js';
import type { Fields } from '../core/fields.js';
import { MIB } from '../core/limits.js';
import { suggest } from '../core/nearest.js';
import type { NewWatcher } from '../core/requests.js';
import { quoted } from '../core/text.js';
import { isObject, own, type JsonObject } from '../core/values.js';
import { coerced } from '../engine/registry/tidy.js';
import { parseToml } from '../home/config.js';
import type { Home } from '../home/home.js';
import { allowedProject, scopedKey } from '../home/project.js';
import { schemaProblems } from '../home/schema-problems.js';
import type { Kind } from '../kinds/kind.js';
import { readInput } from '../system/read-text.js';
import { lineOf } from './line-of.js';
import { definableKinds, fieldNameOf, keyOfField, optionFields } from './schema.js';

export interface Definition {
  /** The name of the definition's table, by which other definitions refer to it. */
  table: string;
  /** The definition with the file's defaults, as it was typed. */
  request: NewWatcher & { key: string; config: JsonObject };
  /** Adds the file and the line to an error about this definition. */
  blame(error: unknown): unknown;
}

export interface DefinitionFile {
  name: string;
  /** The path as it was typed, or "-". */
  source: string;
  path: string | undefined;
  /** The home as seen from the file's directory, where the file's relative paths start. */
  home: Home;
  definitions: Definition[];
}

const MOST_BYTES = 16 * MIB;
const TOP_KEYS = ['name', 'defaults', 'watch'];
const KINDS = new Map(definableKinds);
/** A definition that sets one of these options does not get the other from `[defaults]`. */
const ALTERNATIVES: Record<string, string> = { ongoing: 'max_events', max_events: 'ongoing' };

const refusal = (field: string, text: string) => new UserError(text, { field });

/** Makes a function that adds its place to an error. The field at fault is looked for in each of `tables` in turn. */
function blamer(shown: string, text: string, document: JsonObject, ...tables: string[][]) {
  return (error: unknown): unknown => {
    if (!(error instanceof UserError) || error instanceof DamagedState || error instanceof UnwritableState)
      return error;
    const wanted = fieldNameOf(keyOfField(error.field ?? ''));
    const [first = []] = tables;
    const [place = first] = tables.flatMap((keys) => {
      const table = keys.reduce<unknown>(
        (each, key) => (isObject(each) ? own(each, key) : undefined),
        document,
      );
      const key = isObject(table)
        ? Object.keys(table).findLast((each) => fieldNameOf(each) === wanted)
        : undefined;
      return key === undefined ? [] : [[...keys, key]];
    });
    const table = first.length > 0 ? `, in [${first.join('.')}]` : '';
    const why = error.wordedWith((field, key) => key ?? keyOfField(field)).replace(/(?<=^|^")config\./, '');
    return new UserError(`Nothing was changed. ${shown}, line ${lineOf(text, place) ?? 1}${table}: ${why}`);
  };
}

function blaming<T>(blame: Definition['blame'], read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw blame(error);
  }
}

/** Reads a table's values by their fields' names. A date without quotes, or a number within quotes, means the same. */
function valuesOf(table: JsonObject, fields: Fields): JsonObject {
  const values: JsonObject = {};
  for (const [key, value] of Object.entries(table)) {
    const name = fieldNameOf(key);
    const field = own(fields, name);
    if (name === 'name' && !field)
      throw refusal(key, 'name belongs at the top of the file, above every table.');
    if (!field)
      throw refusal(
        key,
        `${quoted(key)} is not a known key. ${suggest(key, Object.keys(fields).map(keyOfField))}`,
      );
    if (name in values) throw refusal(key, `${keyOfField(name)} is given twice, in two spellings. Keep one.`);
    values[name] = value instanceof Date ? value.toISOString() : coerced(value, field.schema);
  }
  return values;
}

function validOptions(options: JsonObject): JsonObject {
  const [problem] = schemaProblems('options', options, '');
  if (problem) throw refusal(problem.key, problem.text.replace(problem.key, keyOfField(problem.key)));
  return options;
}

function tableAt(value: unknown, key: string, example: string): JsonObject {
  if (isObject(value) && !(value instanceof Date)) return value;
  throw refusal(key, `${quoted(key)} must be a table, such as ${example}.`);
}

function kindFor(name: unknown): Kind {
  const kind = typeof name === 'string' ? KINDS.get(name) : undefined;
  if (!kind) {
    const wrong =
      name === undefined ? 'kind is missing.' : `kind ${quoted(name)} is not one that a file can define.`;
    throw refusal('kind', `${wrong} ${suggest(typeof name === 'string' ? name : '', [...KINDS.keys()])}`);
  }
  return kind;
}

/** What `[defaults]` gives. Its `config` is only for the definitions of its own `kind`. */
interface Defaults {
  kind: unknown;
  options: JsonObject;
  config: JsonObject;
}

function defaultsOf({ kind, ...rest }: JsonObject): Defaults {
  const { key: _key, ...options } = optionFields;
  const values = Object.entries(
    valuesOf(rest, { ...options, ...(kind !== undefined && kindFor(kind).fields) }),
  );
  const among = (isOption: boolean) =>
    Object.fromEntries(values.filter(([key]) => key in options === isOption));
  return { kind, options: validOptions(among(true)), config: among(false) };
}

function requestOf(table: string, given: unknown, defaults: Defaults, home: Home): Definition['request'] {
  const { kind: name = defaults.kind, ...rest } = tableAt(given, table, '[watch.shop]');
  const kind = kindFor(name);
  const values = Object.entries(valuesOf(rest, { ...optionFields, ...kind.fields }));
  const among = (fields: Fields) => Object.fromEntries(values.filter(([key]) => own(fields, key)));
  const ownOptions = among(optionFields);
  const inherited = Object.entries(defaults.options).filter(
    ([key]) => !ownOptions[own(ALTERNATIVES, key) ?? ''],
  );
  const options = validOptions({ key: table, ...Object.fromEntries(inherited), ...ownOptions });
  const { project } = options;
  return {
    // A flag that is false only overrides a default, and is not stored.
    ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== false)),
    kind: name as string,
    key: options.key as string,
    project: typeof project === 'string' ? allowedProject(project, home) : home.project,
    config: { ...(name === defaults.kind && defaults.config), ...among(kind.fields) },
  };
}

function nameOf({ name }: JsonObject, file: string | undefined): string {
  if (name === undefined && file !== undefined) return file;
  if (typeof name === 'string' && name.trim() !== '') return name;
  const wrong =
    name === undefined ? 'A file from a pipe has no path, so it needs a name' : 'name must be text';
  throw refusal('name', `${wrong}, such as: name = "shop"`);
}

/** Reads and validates the form of a file of definitions. `source` is a path, or "-" for standard input. */
export async function readDefinitions(given: Home, source: string): Promise<DefinitionFile> {
  const { name: shown, text } = await readInput(source, MOST_BYTES);
  const file = source !== '-' && fs.statSync(source).isFile() ? fs.realpathSync(source) : undefined;
  const home = file ? { ...given, world: { ...given.world, cwd: () => path.dirname(file) } } : given;
  const document = parseToml(text, shown);
  const at = (...tables: string[][]) => blamer(shown, text, document, ...tables);

  const { name, watch, shared } = blaming(at([]), () => {
    const unknown = Object.keys(document).find((key) => !TOP_KEYS.includes(key));
    if (unknown !== undefined)
      throw refusal(unknown, `${quoted(unknown)} is not a known key. ${suggest(unknown, TOP_KEYS)}`);
    return {
      name: nameOf(document, file),
      watch: tableAt(document.watch ?? {}, 'watch', '[watch.shop]'),
      shared: tableAt(document.defaults ?? {}, 'defaults', '[defaults]'),
    };
  });
  const defaults = blaming(at(['defaults']), () => defaultsOf(shared));

  const tables = new Map<string, string>();
  const definitions = Object.entries(watch).map(([table, values]) => {
    const blame = at(['watch', table], ['defaults']);
    const request = blaming(blame, () => requestOf(table, values, defaults, home));
    const other = tables.get(scopedKey(request));
    if (other !== undefined)
      throw blame(
        refusal('key', `[watch.${other}] has the key ${quoted(request.key)} too. Give each its own.`),
      );
    tables.set(scopedKey(request), table);
    return { table, request, blame };
  });
  return { name, source, path: file, home, definitions };
}
