import { TestHome } from '../support/home.js';
import { html } from '../support/pages.js';
import { webServer } from '../support/servers.js';

/** A site, and a watcher of it. `after` serves another page, and gives the messages of the next sweep. */
export async function watched(first, ...flags) {
  const asReply = (page) => (typeof page === 'string' ? html(page) : page);
  const site = await webServer(() => asReply(first));
  const t = new TestHome();
  const id = await t.add('http', site.url, ...flags);
  const serve = (page) => (site.reply = () => asReply(page));
  const after = (page) => (serve(page), t.sweep());
  const typesAfter = async (page) => (await after(page)).map(({ type }) => type);
  return { t, id, site, serve, after, typesAfter };
}

export const seenLines = ([message]) => message.watchers[0].seen.split('\n').slice(1);
