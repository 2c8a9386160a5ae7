import { randomUUID } from 'node:crypto';
import type { Home } from '../home/home.js';
import { hashOf } from './guard.js';
import type { Outcome, Page } from './page.js';

const MOST_OUTCOMES = 1000;
const MOST_PAGES = 50;

function keep<T>(kept: Map<string, T>, id: string, value: T, most: number): void {
  kept.set(id, value);
  const [oldest = ''] = kept.keys();
  if (kept.size > most) kept.delete(oldest);
}

/**
 * Remembers what came of recent forms. Every form is answered with a redirect to that, so a reload and the Back
 * button send nothing again. Memory is enough, since after a restart an older page has the wrong token.
 */
export class Submissions {
  readonly #results = new Map<string, Promise<Outcome | Page>>();
  readonly #outcomes = new Map<string, { outcome: Outcome; untold: number }>();
  readonly #pages = new Map<string, Page>();

  /** Carries a form out, unless the same form was carried out before. Each form has a random field for this. */
  async once(request: string, act: () => Promise<Outcome | Page>): Promise<[id: string, Outcome | Page]> {
    const id = hashOf(request).toString('hex', 0, 8);
    const pending = this.#results.get(id) ?? act();
    keep(this.#results, id, pending, MOST_OUTCOMES);
    const result = await pending.catch((error: unknown) => {
      this.#results.delete(id);
      throw error;
    });
    if ('body' in result) {
      // A form that only led to another page has done nothing, and may be tried again.
      this.#results.delete(id);
      const page = randomUUID();
      keep(this.#pages, page, result, MOST_PAGES);
      return [page, result];
    }
    const untold = (this.#outcomes.get(id)?.untold ?? 0) + 1;
    keep(this.#outcomes, id, { outcome: result, untold }, MOST_OUTCOMES);
    return [id, result];
  }

  page(id: string | null): Page | undefined {
    return this.#pages.get(id ?? '');
  }

  /**
   * Returns the outcomes to show. A notice with nothing to undo is shown once for each redirect and not after a
   * reload, since "Not yet" could stand above a watcher that has fired since.
   */
  outcomes(ids: readonly string[]): [id: string, Outcome][] {
    return [...new Set(ids)].flatMap((id): [string, Outcome][] => {
      const kept = this.#outcomes.get(id);
      if (!kept) return [];
      const { outcome } = kept;
      if (outcome.row) return [[id, { ...outcome, look: undefined }]];
      return kept.untold-- > 0 || outcome.undo ? [[id, outcome]] : [];
    });
  }

  async undo(home: Home, id: string): Promise<Outcome> {
    const outcome = this.#outcomes.get(id)?.outcome;
    if (!outcome?.undo) return { text: 'That was undone already.' };
    const warnings = await outcome.undo(home);
    this.#outcomes.delete(id);
    return {
      text: `Undone: ${outcome.text.replace(/”[^”]*$/, '”.')}`,
      warnings,
      floats: outcome.row !== undefined,
    };
  }
}
