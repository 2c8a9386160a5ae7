import { createContext, useContext } from 'hono/jsx';
import type { Home } from '../../home/home.js';
import type { Outcome } from '../page.js';

/** The request that a page is being written for. */
export interface Visit {
  /** An error page may have no home. */
  home?: Home;
  query: URLSearchParams;
  /** The page's own address, to which its forms come back. */
  here: string;
  /** What came of the forms that led here, oldest first, each with its id. */
  outcomes: [id: string, Outcome][];
}

export const NO_VISIT: Visit = { query: new URLSearchParams(), here: './', outcomes: [] };
export const VisitContext = createContext(NO_VISIT);
export const useVisit = () => useContext(VisitContext);

/** The home of the page that is being written, for its clock, zone and secrets. */
export const useHome = () => useVisit().home as Home;

/** Tells a form which row it is in: the row's place on the screen, and its index among the page's rows. */
export const RowContext = createContext<string | undefined>(undefined);
