import { MAX_SETTINGS_BYTES } from '../core/limits.js';
import { isObject, type JsonObject } from '../core/values.js';
import { readText } from './read-text.js';

/** Reads a JSON file that can be rebuilt. A file that is damaged in any way counts as missing. */
export function readCacheValue(file: string, limit = MAX_SETTINGS_BYTES): unknown {
  try {
    return JSON.parse(readText(file, limit) ?? '');
  } catch {
    return undefined;
  }
}

export function readCache(file: string): JsonObject | undefined {
  const value = readCacheValue(file);
  return isObject(value) ? value : undefined;
}
