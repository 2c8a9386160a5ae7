import type { Comparing } from '../changes/compare.js';
import type { Body } from '../decode.js';
import type { FeedRequest } from '../feeds/read-feed.js';
import type { LinksRequest } from '../html/links.js';
import type { Picking } from '../pick.js';
import type { PriceRequest } from '../prices/read-price.js';

/** The tasks that `offload` can run. Each task loads its library on first use. */
export const tasks = {
  async pattern({ pattern, texts }: { pattern: string; texts: string[] }) {
    return (await import('../matching/pattern.js')).firstMatches(pattern, texts);
  },
  async page({ html }: { html: string }) {
    return (await import('../html/page-text.js')).visibleText(html);
  },
  async pick({ body, picking }: { body: Body; picking: Picking }) {
    return (await import('../pick.js')).pick(body, picking);
  },
  async compare(comparing: Comparing) {
    const { lines, lessons } = await (await import('../changes/compare.js')).compare(comparing);
    return { lines, lessons, how: (await import('../changes/describe.js')).describeDifference(lines) };
  },
  async links(request: LinksRequest) {
    return (await import('../html/links.js')).linksOf(request);
  },
  async guessPrice(body: Body) {
    return (await import('../prices/guess.js')).guessPrice(body);
  },
  async price(request: PriceRequest) {
    return (await import('../prices/read-price.js')).readPrice(request);
  },
  async feed(request: FeedRequest) {
    return (await import('../feeds/read-feed.js')).readFeed(request);
  },
  /** Rejects if the text is not a valid CSS selector. */
  async trySelector(selector: string) {
    (await import('../html/page-part.js')).partOf('', 'html', { selector });
  },
  /** Checks a jq filter's syntax. With no input, jq compiles the filter and never runs it. */
  async tryJq(filter: string) {
    return (await import('../json/jq.js')).runJq('', filter, true);
  },
};
