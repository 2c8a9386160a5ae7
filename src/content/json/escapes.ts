import { plain } from '../../core/text.js';

/**
 * Replaces the escapes in JSON text with their characters. Gives undefined if the text has no escapes or is
 * not JSON.
 */
export function withoutEscapes(text: string): string | undefined {
  if (!/^\s*[[{"]/.test(text) || !text.includes('\\')) return undefined;
  return plain(
    text.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`) as string),
  );
}
