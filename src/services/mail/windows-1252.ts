import { windows1252toString } from '@exodus/bytes/single-byte.js';

/**
 * Restores the quotes, dashes and euro sign of windows-1252. The mail parser uses TextDecoder, which in Node 20 decodes
 * those characters as control characters.
 */
export function repairWindows1252(decoded: string): string {
  return decoded.replace(/[\u0080-\u009f]+/g, (run) => windows1252toString(Buffer.from(run, 'latin1')));
}
