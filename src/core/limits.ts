import { HOUR } from './duration.js';

export const MIB = 1024 * 1024;

export const MAX_REGISTRY_BYTES = 256 * MIB;
export const MAX_NESTING = 64;
export const MAX_RESPONSE_BYTES = 10 * MIB;
export const MAX_HEADER_BYTES = 256 * 1024;
export const MAX_OUTPUT_BYTES = MIB;
/** The size limit for the config, the allowlist, a secret's file and a recipe. */
export const MAX_SETTINGS_BYTES = MIB;
export const MAX_LIFE_DAYS = 366;
export const MAX_EVENTS = 1000;
/** The most files that one directory may hold at any depth, or that one pattern may match. */
export const MAX_DIRECTORY_ENTRIES = 100_000;
export const MAX_LOGS = 1000;
/** How many of one log's rotated files are still read for new lines. */
export const MAX_ROTATED_LOGS = 5;
export const MAX_LINE_BYTES = 8 * MIB;
/** The size limit for one line of the journal. */
export const MAX_RECORD_BYTES = 64 * MIB;
export const MAX_REMINDERS = 10;
export const MAX_PAUSE_DAYS = 90;
/** The most mails that one sweep takes from the follow-up folders. */
export const MAX_FOLLOW_UPS = 50;
/** How many changes of a watcher's number are kept. */
export const MAX_READINGS = 200;

/** ntfy delivers up to three days later. */
export const LONGEST_ALARM = 70 * HOUR;
export const SHORTEST_ALARM = 2 * HOUR;
