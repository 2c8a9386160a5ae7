import { address } from '../page.js';

const PAGE_SIZE = 50;

/** The part of a list that the query's `page` asks for, and the links to the other pages. */
export function paged<T>(
  items: readonly T[],
  path: string,
  query: URLSearchParams,
  { name = 'page', size = PAGE_SIZE, label = 'More of this list', ways = ['Previous', 'Next'] } = {},
) {
  const pages = Math.ceil(items.length / size);
  const page = Math.max(1, Math.min(pages, Math.floor(Number(query.get(name))) || 1));
  const to = (other: number) =>
    address(path, { ...Object.fromEntries(query), done: undefined, [name]: String(other) });
  const links = pages > 1 && (
    <nav class="paging" aria-label={label}>
      {page > 1 && (
        <a class="button" href={to(page - 1)}>
          {ways[0]}
        </a>
      )}
      <span class="soft">
        Page {page} of {pages}
      </span>
      {page < pages && (
        <a class="button" href={to(page + 1)}>
          {ways[1]}
        </a>
      )}
    </nav>
  );
  return { shown: items.slice((page - 1) * size, page * size), links };
}
