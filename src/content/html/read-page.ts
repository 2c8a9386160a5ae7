import { needsThread, offload } from '../threads/offload.js';
import { visibleText } from './page-text.js';

/** Gives a page's visible text. A long page is read in a worker thread, so that other checks are not blocked. */
export async function readPage(html: string, signal: AbortSignal): Promise<string> {
  return needsThread(html.length) ? offload('page', { html }, signal, html.length) : visibleText(html);
}
