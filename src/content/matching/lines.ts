import { keyed, messageOf, Problem, UserError } from '../../core/errors.js';
import { cut } from '../../core/text.js';

/** The line around an offset, shortened from both ends. */
function lineAround(text: string, offset: number): string {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const end = text.indexOf('\n', offset);
  const from = Math.max(start, offset - 100);
  return (from > start ? '…' : '') + cut(text.slice(from, end === -1 ? undefined : end), 300);
}

/** For each text, where `pattern` first matches in it, or -1. */
export async function searchEach(pattern: string, texts: string[], signal: AbortSignal): Promise<number[]> {
  const { search } = await import('./search.js');
  return search(pattern, texts, signal).catch((error: unknown) => {
    throw error instanceof Problem
      ? error
      : new Problem('pattern', messageOf(error), 'Correct it with: watchers edit ID --match PATTERN');
  });
}

/**
 * Gives the line around an offset for display. Secrets are redacted before the line is shortened, since a cut
 * could leave half a secret.
 */
export function shownLine(text: string, offset: number, redact: (text: string) => string): string {
  const [shown, start] = [redact(text), redact(text.slice(0, offset))];
  let at = 0;
  while (at < start.length && start[at] === shown[at]) at++;
  return lineAround(shown, at);
}

/** Finds the first line that `pattern` matches in the unredacted text, and returns that line redacted and shortened. */
export async function matchingLine(
  pattern: string,
  text: string,
  signal: AbortSignal,
  redact: (text: string) => string,
): Promise<string | undefined> {
  const [offset = -1] = await searchEach(pattern, [text], signal);
  return offset === -1 ? undefined : shownLine(text, offset, redact);
}

export async function admitPattern(pattern: string | undefined): Promise<void> {
  if (pattern === undefined) return;
  try {
    (await import('./pattern.js')).compilePattern(pattern);
  } catch (error) {
    throw error instanceof UserError ? new UserError(keyed`{match}: ${error.message}`) : error;
  }
}
