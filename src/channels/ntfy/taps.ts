import { SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { MIB } from '../../core/limits.js';
import { isSuccess } from '../../system/http.js';
import type { Collected, Collecting, Holding } from '../channel.js';
import { parsed } from '../post.js';
import { replyTopic, withPath, type Config, type Topic } from './topics.js';

/** The most bytes read in one poll: enough for a thousand of the largest messages, or some twenty thousand taps. */
const MOST_BYTES = 4 * MIB;
const MESSAGE_ID = /^[\w-]{1,64}$/;

function refusal(status: number, host: string, table: string): Problem {
  const fix = [401, 403].includes(status)
    ? `Let the account of ${table}.token read the topic in ${table}.replies.`
    : `The next sweep tries again. If it lasts, check ${table}.replies.`;
  return new Problem('replies', `${host} answered ${status}`, fix);
}

/**
 * Reads button taps from the reply topic. The cursor is the id of the last message read, ours or not, so each
 * poll gets further through a flood.
 */
export async function collectTaps(config: Config, collecting: Collecting): Promise<Collected> {
  const { home, table, signal } = collecting;
  let { cursor } = collecting;
  const { name, server, headers } = await replyTopic(config, home, table);
  const url = withPath(server, `${server.pathname}${name}/json`);
  url.searchParams.set('poll', '1');
  url.searchParams.set('since', typeof cursor === 'string' ? cursor : 'all');
  const response = await home.world.request({ url, headers, signal, stopAfter: MOST_BYTES });
  if (!isSuccess(response.status)) {
    response.discard();
    throw refusal(response.status, url.host, table);
  }
  const body = await response.bytes();
  const isCut = body.length >= MOST_BYTES;
  const lines = body.toString().split('\n');
  if (isCut) lines.pop();

  const codes = new Set<string>();
  for (const line of lines.filter((each) => each.trim())) {
    const { event, id, message } = parsed(line);
    // A login page also comes with a 200, and must not pass for "nobody tapped".
    if (typeof event !== 'string')
      throw new Problem('replies', `${url.host} did not answer as ntfy does`, `Check ${table}.replies.`);
    if (event !== 'message') continue;
    if (typeof id === 'string' && MESSAGE_ID.test(id)) cursor = id;
    if (typeof message === 'string' && collecting.isOurs(message.trim())) codes.add(message.trim());
  }
  const flood = new Problem(
    'replies',
    `the reply topic is flooded: more than ${MOST_BYTES / MIB} MiB was waiting`,
    `The next sweep reads on from there. If it lasts, give ${table}.replies a new topic.`,
  );
  return { replies: [...codes].map((code) => ({ code })), cursor, ...(isCut && { problem: flood }) };
}

/** ntfy sends a keepalive every 45 seconds. */
const SILENT_FOR = 100 * SECOND;
/** ntfy tells its subscribers before it stores a message, so the first poll may come too early to find it. */
const STORED_WITHIN = 3 * SECOND;

/** Subscribes to a topic only to learn when to poll, so that a poll stays the one way in which replies are read. */
export async function holdTopic(
  { name, server, headers }: Topic,
  { home, table, signal, onNews }: Holding,
): Promise<void> {
  const url = withPath(server, `${server.pathname}${name}/json`);
  const silence = new AbortController();
  const silent = setTimeout(() => silence.abort(), SILENT_FOR);
  let again: NodeJS.Timeout | undefined;
  try {
    const request = {
      url,
      headers,
      signal: AbortSignal.any([signal, silence.signal]),
      stopAfter: MOST_BYTES,
    };
    const response = await home.world.request(request);
    if (!isSuccess(response.status)) {
      response.discard();
      throw refusal(response.status, url.host, table);
    }
    await response.bytes((_size, chunk) => {
      silent.refresh();
      const { event } = parsed(chunk.toString());
      if (event === 'keepalive') return;
      onNews();
      clearTimeout(again);
      if (event !== 'open') again = setTimeout(onNews, STORED_WITHIN);
    });
  } finally {
    clearTimeout(silent);
    clearTimeout(again);
  }
}
