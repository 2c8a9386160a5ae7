import { address } from '../page.js';

const PAGE_SIZE = 50;

/** The part of a list that the query's `page` asks for, and the links to the other pages. */
export function paged<T>(items: readonly T[], path: string, query: URLSearchParams) {
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(pages, Math.floor(Number(query.get('page'))) || 1));
  const to = (other: number) =>
    address(path, { ...Object.fromEntries(query), done: undefined, page: String(other) });
  const links = pages > 1 && (
    <nav class="paging" aria-label="More of this list">
      {page > 1 && (
        <a class="button" href={to(page - 1)}>
          Previous
        </a>
      )}
      <span class="soft">
        Page {page} of {pages}
      </span>
      {page < pages && (
        <a class="button" href={to(page + 1)}>
          Next
        </a>
      )}
    </nav>
  );
  return { shown: items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), links };
}
