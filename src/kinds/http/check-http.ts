import type { Body } from '../../content/decode.js';
import { warmUp } from '../../content/threads/offload.js';
import type { Download, Wish } from '../../services/web/downloads.js';
import { Downloads } from '../../services/web/downloads.js';
import { refusal } from '../../services/web/refusal.js';
import { type HttpResponse, isSuccess, shownUrl } from '../../system/http.js';
import type { Answer, Context, Question } from '../kind.js';
import { answerToSilence } from '../reachability.js';
import { type Config, readsContent } from './fields.js';
import { renderedPage, type Served } from './get-page.js';
import { judgeBody } from './judge.js';
import { judgeAsOwnPage } from './lost-page.js';
import { keptAnswer, type Memory, withKeptAnswer } from './memory.js';

type HttpContext = Context<Config, Memory>;

/** Among this many, some page will be too large to read without a thread. */
const MANY_PAGES = 10;

function judgeStatus(
  { status: awaited = 200, down }: Config,
  response: HttpResponse,
  url: URL,
  now: number,
): Answer<Memory> {
  const { status } = response;
  const facts = { seen: `${shownUrl(url)} answered ${status}`, data: { status, url: shownUrl(url) } };
  if (status === awaited) return { yes: !down, ...facts };
  if (status === 404 || status >= 500) return { yes: Boolean(down), ...facts };
  if (status >= 400) throw refusal(response, url, now);
  return { yes: false, ...facts };
}

function wishOf({
  config,
  memory,
}: Omit<Question<Config & { check_timeout?: string }, Memory>, 'armedAt'>): Wish {
  const { url, status = 200, check_timeout: patience } = config;
  return {
    url,
    follows: status < 300 || status >= 400,
    needsBody: readsContent(config),
    known: keptAnswer(config, memory)?.version,
    patience,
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
  if (!readsContent(config)) return judgeStatus(config, response, url, context.now);
  if (!isSuccess(response.status)) throw refusal(response, url, context.now);
  if (response.status !== (config.status ?? response.status))
    return judgeStatus(config, response, url, context.now);
  const kept = isUnchanged && keptAnswer(config, memory);
  if (kept) return kept.answer;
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
    const wishes = context
      .peers()
      .filter((peer) => !peer.config.render)
      .map(wishOf);
    if (wishes.filter(({ needsBody, known }) => needsBody && !known).length >= MANY_PAGES) warmUp();
    return new Downloads(context.home, wishes, over);
  });
  try {
    return await downloads.use(wishOf({ config, memory }), context, (download) =>
      judge(config, memory, download, context),
    );
  } catch (error) {
    if (readsContent(config)) throw error;
    return answerToSilence(error, new URL(config.url).hostname, config.down);
  }
}
