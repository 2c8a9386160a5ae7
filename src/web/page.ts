import type { Child } from 'hono/jsx';
import type { CheckReport } from '../core/reports.js';
import type { Home } from '../home/home.js';

export interface Page {
  title: string;
  /** The menu entry that the page belongs to. */
  section?: 'today' | 'watchers' | 'ledger' | 'add';
  body: Child;
  /** The rows of the page's list, if a row's buttons answer in that row's place. */
  rows?: Child[];
  /** The page shows a refused form again, with the reason. */
  isRefusal?: boolean;
}

/** What came of a form: what to say, and where. */
export interface Outcome {
  /** The page to go to. The default is the page that the form was on. */
  to?: string;
  text: string;
  look?: CheckReport | null;
  warnings?: string[];
  /** The watcher that the look and the warnings are about. */
  watcher?: string;
  /** Words that the watcher could leave out, which one button does. */
  offers?: string[];
  /** By default an outcome can be undone if its action can. */
  canUndo?: boolean;
  /** The notice lies over the page, since above a list it would move the rows. */
  floats?: boolean;
  /** The row that the form was in. The outcome takes that row's place and size, so that nothing moves. */
  row?: { place: number; was: Child; of: string };
}

export type View = (home: Home, query: URLSearchParams) => Page | Promise<Page>;
export type FormHandler = (home: Home, form: URLSearchParams) => Promise<Outcome | Page>;

/**
 * Builds a link. Every link is relative, so the token appears in no page. An id goes in the query, since an id
 * may be any text.
 */
export function address(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

export const watcherAddress = (id: string) => address('watcher', { id });
export const loopAddress = (id: string) => address('loop', { id });
export const idIn = (values: URLSearchParams) => values.get('id') ?? '';
export const editAddress = (id: string) => address('edit', { id });
export const changeAddress = (id: string, change: string) => address('change', { id, change });
