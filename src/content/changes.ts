import { digest } from '../core/ids.js';
import type { Maybe } from '../core/phase.js';
import { cut, oneLine } from '../core/text.js';
import { Secrets } from '../secrets/secrets.js';
import type { Home } from '../store/home.js';
import { hasKeptText, keptText, type KeptText } from '../store/kept-texts.js';
import { describeDifference } from './difference.js';

/**
 * What a `changed` watcher compares with. The digest of the raw text shows whether it changed, and the
 * redacted text shows what changed.
 */
export interface Baseline extends KeptText {
  digest: string;
  /** The version of the text extraction that produced the text. */
  reading: number;
}

export interface Comparison {
  yes: boolean;
  fresh?: boolean;
  seen: string;
  memory: Baseline;
  maybes?: Maybe[];
}

/** The version of the text extraction for pages. Raise it whenever the same bytes would give a different text. */
export const READING = 3;

/** The start of a text on one line, so that the user can see what was read. */
export function preview(text: string, secrets: Secrets): string {
  return cut(oneLine(secrets.redact(text).slice(0, 2000)), 200) || 'nothing';
}

const withoutSpaces = (text: string) => text.replace(/\s+/g, '');

function describeChange(before: string | undefined, now: string): string {
  if (before === undefined) return 'in a way that cannot be shown, since its earlier text is lost';
  return before === now ? 'in a secret, which is not shown' : describeDifference(before, now);
}

/** The answer of a `changed` watcher. */
export function answerToChange(
  { what, text, reading }: { what: string; text: string; reading: number },
  before: Baseline | undefined,
  home: Home,
): Comparison {
  const { secrets } = home;
  const now = digest(text);
  const start = preview(text, secrets);
  const unchanged = { yes: false, seen: `${what} is unchanged: ${start}` };
  if (before?.digest === now && hasKeptText(home, before))
    return { ...unchanged, memory: { ...before, reading } };
  const shown = secrets.redact(text);
  const memory = { digest: now, reading, unsavedText: shown };
  if (!before) return { yes: false, seen: `${what} is noted, to compare with: ${start}`, memory };
  if (before.digest === now) return { ...unchanged, memory };

  const kept = keptText(home, before);
  const seen = `${what} changed ${describeChange(kept, shown)}`;
  if (before.reading === reading) return { yes: true, fresh: true, seen, memory };
  if (kept !== undefined && withoutSpaces(kept) === withoutSpaces(shown)) return { ...unchanged, memory };
  const why = 'watchers has been upgraded, and may only be reading the same thing in another way';
  return { yes: false, seen, memory, maybes: [{ key: `reading ${reading}`, seen, why }] };
}
