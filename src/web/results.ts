import { randomUUID } from 'node:crypto';
import type { Home } from '../home/home.js';
import { pastAction } from '../views/past-actions.js';
import type { Outcome, Page } from './page.js';

const MOST_OUTCOMES = 1000;
const MOST_PAGES = 50;

function keep<T>(kept: Map<string, T>, id: string, value: T, most: number): void {
  kept.set(id, value);
  const [oldest = ''] = kept.keys();
  if (kept.size > most) kept.delete(oldest);
}

/** The id of the action that a form asks for. */
export const actionIdOf = (form: string) => `form ${form}`;

/**
 * Keeps what came of recent forms, as the page shows it. Every form is answered with a redirect to that, so a reload
 * and the Back button send nothing again.
 */
export class Results {
  readonly #outcomes = new Map<string, { outcome: Outcome; untold: number }>();
  readonly #pages = new Map<string, Page>();

  outcome(form: string): Outcome | undefined {
    return this.#outcomes.get(form)?.outcome;
  }

  /** Keeps a form's result, and gives the id under which it is shown. Of a form that came twice, the first outcome stays. */
  keep(form: string, result: Outcome | Page): string {
    const id = 'body' in result ? randomUUID() : form;
    const { outcome = result as Outcome, untold = 0 } = this.#outcomes.get(id) ?? {};
    if ('body' in result) keep(this.#pages, id, result, MOST_PAGES);
    else keep(this.#outcomes, id, { outcome, untold: untold + 1 }, MOST_OUTCOMES);
    return id;
  }

  page(id: string | null): Page | undefined {
    return this.#pages.get(id ?? '');
  }

  /**
   * Returns the outcomes to show. A look is shown once for each redirect and not after a reload, since "Not yet"
   * could stand above a watcher that has fired since. So is a notice with nothing to undo.
   */
  outcomes(ids: readonly string[], home: Home): [id: string, Outcome][] {
    return [...new Set(ids)].flatMap((id): [string, Outcome][] => {
      const kept = this.#outcomes.get(id);
      const action = kept && pastAction(home, actionIdOf(id));
      if (!kept || action?.isUndone) return [];
      const { row, look, canUndo = Boolean(action?.undoable) } = kept.outcome;
      const isNew = kept.untold-- > 0;
      return isNew || row || canUndo
        ? [[id, { ...kept.outcome, canUndo, look: isNew && !row ? look : undefined }]]
        : [];
    });
  }
}
