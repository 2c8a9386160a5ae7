// These digests tell, without reading a time or a page, whether a definition or its watcher has changed.

import { digest } from '../core/ids.js';
import { OPTIONS } from '../core/options.js';
import { canonicalJson, type JsonObject } from '../core/values.js';
import type { Origin } from '../core/watcher.js';
import { stateOf, type LooseEntry } from '../engine/registry/entry.js';
import { fingerprint } from '../engine/registry/fingerprint.js';
import { kindNamed } from '../kinds/table.js';
import { isOrigin } from '../store/ended-definitions.js';
import type { Definition, DefinitionFile } from './file.js';

const digestOf = (...parts: unknown[]) => digest(canonicalJson(parts));

/** A renewal changes the stored times, and `apply` must not undo a renewal. */
const COMPARED = OPTIONS.filter(({ form }) => form !== 'time');

/** The file that holds an entry. An entry that has lost its key belongs to no file. */
export function heldBy(entry: LooseEntry): Origin | undefined {
  const origin = stateOf(entry)?.origin;
  return isOrigin(origin) && entry.key ? origin : undefined;
}

function typedTimes(request: Definition['request']): Origin['times'] {
  const typed: [string, unknown][] = [
    ...OPTIONS.flatMap(({ name, form }) =>
      form === 'time' ? [[name, request[name]] as [string, unknown]] : [],
    ),
    ...Object.entries(kindNamed(request.kind).fields).flatMap(([key, { form }]) =>
      form === 'time' ? [[`config.${key}`, request.config[key]] as [string, unknown]] : [],
    ),
  ];
  return Object.fromEntries(
    typed.flatMap(([name, text]) => (text === undefined ? [] : [[name, digestOf(text, request.timezone)]])),
  );
}

/** The origin of `entry`, were it to stand for the definition as it is. */
export function originOf(
  { request }: Definition,
  entry: LooseEntry,
  { name, path, home }: DefinitionFile,
): Origin {
  const { kind, config, ...options } = request;
  // `ignore` adds to the noise, often from a phone, and the next `apply` must not take that back.
  const stored = { ...entry.config, noise: undefined };
  return {
    file: name,
    ...(path && { path }),
    question: fingerprint(request),
    config: digestOf(kind, config, request.timezone, home.world.cwd(), entry.kind, stored),
    options: digestOf(options, ...COMPARED.map(({ storedAs }) => (entry as JsonObject)[storedAs])),
    times: typedTimes(request),
  };
}
