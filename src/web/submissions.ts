import { hashOf } from './guard.js';
import type { Outcome, Page } from './page.js';

const MOST_KEPT = 1000;

/**
 * Remembers the forms that were carried out, so that a repeated form gets the same answer and is not carried
 * out twice. Each form has a random field, so only a repeat looks the same. Memory is enough, since after a
 * restart an older form has the wrong token.
 */
export class Submissions {
  readonly #results = new Map<string, Promise<Outcome | Page>>();
  /** How many of the redirects to each outcome are still to be followed. A double click makes two. */
  readonly #untold = new Map<string, number>();

  async once(request: string, act: () => Promise<Outcome | Page>): Promise<[id: string, Outcome | Page]> {
    const id = hashOf(request).toString('hex', 0, 8);
    const pending = this.#results.get(id) ?? act();
    this.#results.set(id, pending);
    const [oldest = ''] = this.#results.keys();
    if (this.#results.size > MOST_KEPT) {
      this.#results.delete(oldest);
      this.#untold.delete(oldest);
    }
    let isDone = false;
    try {
      const result = await pending;
      isDone = 'to' in result;
      if (isDone) this.#untold.set(id, (this.#untold.get(id) ?? 0) + 1);
      return [id, result];
    } finally {
      if (!isDone) this.#results.delete(id);
    }
  }

  /**
   * Returns a form's outcome once for each redirect. A reload gets none, since "Not yet" could stand above a
   * watcher that has fired since.
   */
  async takeOutcome(id: string): Promise<Outcome | undefined> {
    const untold = this.#untold.get(id);
    if (!untold) return undefined;
    this.#untold.set(id, untold - 1);
    const result = await this.#results.get(id);
    return result && 'to' in result ? result : undefined;
  }
}
