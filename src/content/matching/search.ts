import { offload } from '../threads/offload.js';
import { compilePattern, firstMatches } from './pattern.js';

/** Pattern size times text length, below which a search takes less time than starting a thread. */
const QUICK = 500_000;

/** Finds the first match in each text. A large search runs in a worker thread, so that other checks are not blocked. */
export async function search(pattern: string, texts: string[], signal: AbortSignal): Promise<number[]> {
  const work = compilePattern(pattern).programSize() * texts.reduce((sum, text) => sum + text.length, 0);
  return work < QUICK ? firstMatches(pattern, texts) : offload('pattern', { pattern, texts }, signal);
}
