// This file handles `add URL`, where no kind comes before the URL.
import type { JsonObject } from '../core/values.js';
import { kinds } from '../kinds/table.js';
import { typedValues } from './field-flags.js';
import type { Terminal } from './terminal.js';

/** The kind that the flags ask for, or undefined if the flags name no condition. */
export function kindAskedBy(flags: JsonObject): string | undefined {
  const has = (...keys: string[]) => keys.some((key) => typedValues(flags, key));
  if (has('drops', 'in_stock', 'at_least') || (has('below') && !has('selector', 'line', 'jq', 'above')))
    return 'price';
  const keys = Object.keys(kinds.http?.fields ?? {}).filter((key) => key !== 'check_timeout');
  // Waiting for a URL with no condition means waiting until the site is up.
  return has(...keys) || flags.wait ? 'http' : undefined;
}

export async function showSuggestions(
  terminal: Terminal,
  url: string,
  escalate: string | undefined,
): Promise<number> {
  const { suggestWatchers } = await import('../actions/watchers/suggest.js');
  const suggestions = await suggestWatchers(terminal.home, url, escalate);
  await terminal.show(suggestions, () =>
    suggestions.flatMap(({ why, command }) => [`${why}:`, `  ${command}`]),
  );
  terminal.remark('Nothing is being watched yet. Run the line that fits, or see: watchers add http --help');
  return 0;
}
