// With `down`, a watcher's other keys say what healthy is, and anything else is down.

import { formatDuration, MINUTE, parseDuration } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import type { Download } from '../../services/web/downloads.js';
import { GONE, isBotChallenge, refusal } from '../../services/web/refusal.js';
import { isSuccess } from '../../system/http.js';
import type { Answer, Context } from '../kind.js';
import { readsContent, type Config } from './fields.js';
import { judgeBody } from './judge.js';
import type { Memory } from './memory.js';

/** These statuses are about who asks, and say nothing of the service. */
const ABOUT_US = [401, 403, 407, 429];
/** An outage must not go unseen for a day because the server once asked for that pause. */
const LONGEST_PAUSE = 15 * MINUTE;
/** These problems with a body are ours, and not the service's. */
const OUR_PROBLEMS = ['timeout', 'too_large', 'error'];

/** Whether a request failed in a way that keeps every visitor out. */
export const isOutage = (error: unknown): error is Problem =>
  error instanceof Problem &&
  (error.category === 'redirects' ||
    (error.category === 'tls' && error.message.includes('CERT_HAS_EXPIRED')));

async function faultInBody(config: Config, { body }: Download, context: Context<Config, Memory>) {
  if (!body || !readsContent(config)) return undefined;
  const served = await body;
  context.leaveLane();
  try {
    const { yes, seen } = await judgeBody(config, served, undefined, context);
    return yes ? undefined : seen;
  } catch (error) {
    if (!(error instanceof Problem) || OUR_PROBLEMS.includes(error.category)) throw error;
    return error.message;
  }
}

export async function judgeHealth(
  config: Config,
  download: Download,
  context: Context<Config, Memory>,
): Promise<Answer<never>> {
  const { response } = download;
  const { status } = response;
  const url = new URL(config.url);
  const answered = `${shownUrl(url)} answered ${status}`;
  const data = { status, url: shownUrl(url) };
  const isRight = config.status === undefined ? isSuccess(status) : status === config.status;
  if (isBotChallenge(response) || (!isRight && ABOUT_US.includes(status))) {
    const problem = refusal(response, url, context.now);
    problem.retryAt &&= Math.min(problem.retryAt, context.now + LONGEST_PAUSE);
    throw problem;
  }
  if (!isRight && status === 410) return { yes: true, seen: `${answered}: ${GONE}`, data };
  if (!isRight)
    return { yes: true, seen: config.status ? `${answered}, not ${config.status}` : answered, data };
  const fault = await faultInBody(config, download, context);
  if (fault) return { yes: true, seen: `It answered ${status}, but ${fault}`, data };
  if (config.within === undefined) return { yes: false, seen: answered, data };
  const [took, limit] = [download.took(), parseDuration(config.within)];
  const time = took < 1000 ? formatDuration(took) : `${(took / 1000).toFixed(1)}s`;
  return {
    yes: took > limit,
    seen:
      took > limit ? `${answered}, but took ${time}, not at most ${config.within}` : `${answered} in time`,
    data: { ...data, took_ms: Math.round(took) },
  };
}
