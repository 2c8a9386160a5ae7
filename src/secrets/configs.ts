// A watcher's own address or command may hold a secret that the config does not declare.

import { commandText } from '../core/command-line.js';
import { masked } from '../core/secrets/inline.js';
import type { JsonObject } from '../core/values.js';

/** A config's value with its secrets hidden. A command that holds a secret becomes one line. */
export function maskedValue(key: string, value: unknown): unknown {
  if (key !== 'url' && key !== 'command') return value;
  const text = Array.isArray(value) ? commandText(value.map(String)) : value;
  return typeof text === 'string' && masked(text) !== text ? masked(text) : value;
}

export function maskedConfig(config: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [key, maskedValue(key, value)]));
}
