import { secretUrl } from '../../channels/post.js';
import { SECOND } from '../../core/duration.js';
import { explain } from '../../core/errors.js';
import { oneLine } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import type { LastSweep } from '../../store/last-sweep.js';
import { briefBody, isSuccess } from '../../system/http.js';
import { NetworkFailure } from '../../system/network-failure.js';

const TIMEOUT = 10 * SECOND;
/** healthchecks.io answers 200 with "OK (not found)" or "OK (rate limited)", and Uptime Kuma with `"ok": false`. */
const REFUSED = /^OK \([^)]{1,40}\)|"ok"\s*:\s*false/;

/** Tells an outside service that sweeps are running. Returns what went wrong, if anything did. */
export async function sendHeartbeat(home: Home, healthy: boolean): Promise<LastSweep['heartbeat']> {
  const secret = home.settings.sweep.heartbeat_url;
  if (secret === undefined) return undefined;
  try {
    const url = await secretUrl(home, secret, 'sweep.heartbeat_url');
    if (!healthy) url.pathname = `${url.pathname.replace(/\/$/, '')}/fail`;
    const response = await home.world.request({ url, signal: AbortSignal.timeout(TIMEOUT) });
    const { status } = response;
    const body = await briefBody(response);
    if (!isSuccess(status))
      return { error: `${url.host} answered ${status}`, lasting: status < 500 && status !== 429 };
    const [refusal] = REFUSED.exec(body.trim()) ?? [];
    if (refusal === undefined) return undefined;
    return { error: `${url.host} answered ${oneLine(refusal)}`, lasting: !refusal.includes('rate limited') };
  } catch (error) {
    return { error: home.secrets.redact(explain(error)), lasting: !(error instanceof NetworkFailure) };
  }
}
