import fs from 'node:fs';
import { codeOf } from '../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../core/limits.js';
import { readText } from '../system/read-text.js';
import type { World } from '../system/world.js';
import { loadSettings, type Settings } from './config.js';

const hasUsableChannel = ({ channels }: Settings) => [...channels.values()].some(Boolean);

/**
 * Loads the settings in `file`. If no channel works, the last good settings are attached. Nobody could be told
 * otherwise, and a file that is empty for a moment must not pass for a choice of all the defaults.
 */
export function settingsWithLastGood(file: string, copy: string): Settings {
  const settings = loadSettings(file);
  const lastGood = hasUsableChannel(settings) || !fs.existsSync(copy) ? undefined : loadSettings(copy);
  if (!lastGood || !hasUsableChannel(lastGood)) return settings;
  const known = { ...settings, lastGood, secrets: [...settings.secrets, ...lastGood.secrets] };
  if (settings.channels.size > 0) return known;
  if (!settings.isBlank) return { ...known, partlyUnread: true };
  return {
    ...known,
    partlyUnread: true,
    timezone: lastGood.timezone,
    path: lastGood.path,
    sweep: lastGood.sweep,
    // These tables are made unusable, since a page fetched without its headers may look changed, and a note may
    // be meant for another ledger.
    http: new Map(Array.from(lastGood.http.keys(), (origin) => [origin, null])),
    mail: new Map(Array.from(lastGood.mail.keys(), (name) => [name, null])),
    github: null,
    ledger: null,
  };
}

function textOf(copy: string): string | undefined {
  try {
    return readText(copy, MAX_SETTINGS_BYTES);
  } catch {
    return undefined;
  }
}

/** Copies a valid config that has a usable channel, as the last good config. The caller must hold the state lock. */
export function keepLastGoodConfig({
  settings,
  files,
  world,
}: {
  settings: Settings;
  files: { config: string; lastGoodConfig: string };
  world: World;
}): void {
  const { text, problems } = settings;
  if (problems.length > 0 || !hasUsableChannel(settings) || textOf(files.lastGoodConfig) === text) return;
  try {
    world.disk.replaceUnflushed(files.lastGoodConfig, text);
  } catch (error) {
    // The config's directory may be read-only by design, and a sweep needs to write only to the state directory.
    if (!codeOf(error)) throw error;
  }
}
