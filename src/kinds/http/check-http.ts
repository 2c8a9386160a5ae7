import type { Body } from '../../content/decode.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import type { Home } from '../../home/home.js';
import { Downloads, type Download, type DownloadRequest } from '../../services/web/downloads.js';
import { refusal } from '../../services/web/refusal.js';
import { isSafeMethod, isSuccess } from '../../system/http.js';
import type { Answer, Context, Question } from '../kind.js';
import { answerToNetworkFailure } from '../reachability.js';
import { readsContent, type Config } from './fields.js';
import { renderedPage, type Served } from './get-page.js';
import { isOutage, judgeHealth } from './judge-health.js';
import { judgeStatus } from './judge-status.js';
import { judgeBody } from './judge.js';
import { judgeAsOwnPage } from './lost-page.js';
import { keptAnswer, withKeptAnswer, type Memory } from './memory.js';

type HttpContext = Context<Config, Memory>;

function requestOf(
  { config, memory }: Omit<Question<Config & { check_timeout?: string }, Memory>, 'armedAt'>,
  home: Home,
): DownloadRequest {
  const { url, status = 200, method, body, check_timeout: checkTimeout } = config;
  return {
    url,
    method,
    body,
    // Only this origin was allowed the method, and a redirect could lead anywhere.
    follows: (status < 300 || status >= 400) && isSafeMethod(method),
    needsBody: readsContent(config),
    known: method || config.down ? undefined : keptAnswer(config, memory, home)?.version,
    checkTimeout,
  };
}

async function judgeServed(
  config: Config,
  memory: Memory | undefined,
  { body, url, version }: Served & { body: Body },
  context: HttpContext,
): Promise<Answer<Memory>> {
  const judged = await judgeAsOwnPage(config, memory, url, () => judgeBody(config, body, memory, context));
  return withKeptAnswer(judged, config, version, context.home.secrets);
}

async function judge(
  config: Config,
  memory: Memory | undefined,
  { response, body, url: reached, version, isUnchanged }: Download,
  context: HttpContext,
): Promise<Answer<Memory>> {
  const url = new URL(config.url);
  if (!readsContent(config)) return judgeStatus(config, response, reached, context.now);
  if (!isSuccess(response.status)) throw refusal(response, url, context.now);
  if (response.status !== (config.status ?? response.status))
    return judgeStatus(config, response, reached, context.now);
  const kept = isUnchanged && keptAnswer(config, memory, context.home);
  if (kept) return { ...kept.answer, memory: { ...memory, kept: { ...kept, version } } };
  if (!body) throw refusal(response, url, context.now);
  const served = await body;
  context.leaveLane();
  return judgeServed(config, memory, { body: served, url: reached, version }, context);
}

async function judgeRendered(
  config: Config,
  memory: Memory | undefined,
  context: HttpContext,
): Promise<Answer<Memory>> {
  const { url, selector, attribute, require_text: words } = config;
  const { status, ...served } = await renderedPage(url, { selector, attribute, words }, context);
  if (status !== (config.status ?? status))
    return { yes: false, seen: `${shownUrl(new URL(url))} answered ${status}` };
  return judgeServed(config, memory, served, context);
}

export async function checkHttp(
  config: Config,
  memory: Memory | undefined,
  context: HttpContext,
): Promise<Answer<Memory>> {
  if (config.render) return judgeRendered(config, memory, context);
  const downloads = context.shared('http', (over) => {
    const requests = context
      .peers()
      .filter((peer) => !peer.config.render)
      .map((peer) => requestOf(peer, context.home));
    return new Downloads(context.home, requests, over);
  });
  try {
    return await downloads.use(requestOf({ config, memory }, context.home), context, (download) =>
      config.down ? judgeHealth(config, download, context) : judge(config, memory, download, context),
    );
  } catch (error) {
    if (config.down && isOutage(error)) return { yes: true, seen: error.message };
    if (readsContent(config) && !config.down) throw error;
    return answerToNetworkFailure(error, new URL(config.url).hostname, config.down);
  }
}
