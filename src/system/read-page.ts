import { offload } from './offload.js';
import { visibleText } from './page-text.js';

/** Even the worst page of this length takes less time than starting a thread. */
const QUICK = 64 * 1024;

/** `visibleText`, without ever holding up other checks. */
export async function readPage(html: string, signal: AbortSignal): Promise<string> {
  return html.length < QUICK ? visibleText(html) : ((await offload('page', { html }, signal)) ?? '');
}
