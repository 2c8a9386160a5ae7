import type { Body } from '../../content/decode.js';
import type { Readiness } from '../../services/browser/render.js';
import { Downloads, type DownloadRequest } from '../../services/web/downloads.js';
import type { Version } from '../../services/web/fetch.js';
import { refusal } from '../../services/web/refusal.js';
import type { Context } from '../kind.js';

export interface Served {
  /** The page's body, or undefined if the page is still the known version. */
  body: Body | undefined;
  /** Where the redirects ended. */
  url: URL;
  version?: Version;
}

type Asking = { url: string; render?: boolean; check_timeout?: string };

/** Loads a page in a browser, and returns it once it is ready. A round of checks shares one browser. */
export async function renderedPage(
  url: string,
  readiness: Readiness,
  context: Pick<Context, 'home' | 'shared' | 'signal' | 'timeout'>,
): Promise<{ body: Body; url: URL; status: number }> {
  const { Renderer } = await import('../../services/browser/render.js');
  return context
    .shared('browser', (over) => new Renderer(context.home, over))
    .render(url, readiness, context);
}

/** Downloads a page for a kind that always needs its body. The page is held until `read` is done. */
export function withPage<Config extends Asking, Memory extends { version?: Version }, T>(
  kind: string,
  question: { config: Config; memory: Memory | undefined },
  context: Context<Config, Memory>,
  read: (served: Served) => Promise<T>,
): Promise<T> {
  const requestOf = ({ config, memory }: typeof question): DownloadRequest => ({
    url: config.url,
    follows: true,
    needsBody: true,
    known: memory?.version,
    checkTimeout: config.check_timeout,
  });
  const requests = () =>
    context
      .peers()
      .filter(({ config }) => !config.render)
      .map(requestOf);
  const downloads = context.shared(kind, (over) => new Downloads(context.home, requests(), over));
  return downloads.use(
    requestOf(question),
    context,
    async ({ response, body, url, version, isUnchanged }) => {
      if (!body && !isUnchanged) throw refusal(response, new URL(question.config.url), context.now);
      const served = { body: await body, url, version };
      context.leaveLane();
      return read(served);
    },
  );
}
