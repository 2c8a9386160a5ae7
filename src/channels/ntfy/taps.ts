import { HOUR, MINUTE, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { MIB } from '../../core/limits.js';
import { isObject, parsed, type JsonObject } from '../../core/values.js';
import { textOr } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import { isSuccess, retryAfter, type HttpResponse } from '../../system/http.js';
import { steadyNow } from '../../system/timers.js';
import type { Collected, Collecting, Holding } from '../channel.js';
import { messageTopic, replyTopic, withPath, type Config, type Topic } from './topics.js';

/** How long a server keeps a topic's messages, unless it was set up otherwise. */
export const SERVER_MEMORY = 12 * HOUR;

/** The most bytes read in one poll: enough for a thousand of the largest messages, or some twenty thousand taps. */
const MOST_BYTES = 4 * MIB;
const MESSAGE_ID = /^[\w-]{1,64}$/;

export function ntfyRefusal(response: HttpResponse, host: string, table: string, { world }: Home): Problem {
  response.discard();
  const detail = `${host} answered ${response.status}`;
  const key = table === 'pings' ? 'pings.url' : `${table}.replies`;
  if ([401, 403].includes(response.status))
    return new Problem('forbidden', detail, `Let the account of ${table}.token read the topic in ${key}.`);
  const problem = new Problem('replies', detail, `The next sweep tries again. If it lasts, check ${key}.`);
  if (response.status === 429) problem.retryAt = retryAfter(response, world.now()) ?? world.now() + MINUTE;
  return problem;
}

const isMessage = ({ event, id }: JsonObject) =>
  event === 'message' && typeof id === 'string' && MESSAGE_ID.test(id);

/** Our own messages carry this tag, so that none of them is ever taken for a command. */
export const OUR_TAG = 'watchers';
const isOurMessage = ({ tags }: JsonObject) => Array.isArray(tags) && tags.includes(OUR_TAG);

/** The id of the last message read in each topic, ours or not, so that each poll gets further through a flood. */
interface Cursor {
  taps?: string;
  typed?: { topic: string; since: string };
}

interface Polled {
  /** How far this machine's clock is ahead of the server's, if the server was asked. */
  skew?: number;
  messages: JsonObject[];
  since: string;
  problem?: Problem;
}

export async function poll(
  { name, server, headers }: Topic,
  since: string,
  { home, table, signal }: Pick<Collecting, 'home' | 'table' | 'signal'>,
  { withWaiting = false } = {},
): Promise<Polled> {
  const url = withPath(server, `${server.pathname}${name}/json`);
  url.searchParams.set('poll', '1');
  url.searchParams.set('since', since);
  if (withWaiting) url.searchParams.set('sched', '1');
  const response = await home.world.request({ url, headers, signal, stopAfter: MOST_BYTES });
  if (!isSuccess(response.status)) throw ntfyRefusal(response, url.host, table, home);
  const body = await response.bytes();
  const isCut = body.length >= MOST_BYTES;
  const lines = body.toString().split('\n');
  if (isCut) lines.pop();
  const all = lines.filter((each) => each.trim()).map(parsed);
  // A login page also comes with a 200, and must not pass for "nobody tapped".
  if (all.some(({ event }) => typeof event !== 'string'))
    throw new Problem('replies', `${url.host} did not answer as ntfy does`, `Check the topics of ${table}.`);
  const messages = all.filter(isMessage);
  const flood = new Problem(
    'replies',
    `a topic is flooded: more than ${MOST_BYTES / MIB} MiB was waiting`,
    `The next sweep reads on from there. If it lasts, give ${table} new topics.`,
  );
  return {
    skew: home.world.now() - Date.parse(response.header('date') ?? '') || 0,
    messages,
    since: (messages.at(-1)?.id as string | undefined) ?? since,
    ...(isCut && { problem: flood }),
  };
}

/** What an open subscription has heard. Once a poll has closed the gap before the subscription, no message is missing after `since`. */
interface Heard {
  messages: JsonObject[];
  since?: string;
  polledAt: number;
}

const subscriptions = new Map<string, Heard>();

/**
 * Reads a topic from its subscription if that has all the news, since polls use up the allowance that messages
 * need. A subscription can die quietly, so each reading at the sweeps' pace polls.
 */
export async function readTopic(
  topic: Topic,
  since: string,
  collecting: Pick<Collecting, 'home' | 'table' | 'signal'>,
): Promise<Polled> {
  const heard = subscriptions.get(topic.address);
  const hasAll =
    heard?.since === since && steadyNow() - heard.polledAt < collecting.home.settings.sweep.every / 2;
  const polled: Polled = hasAll ? { messages: [], since } : await poll(topic, since, collecting);
  if (!heard || polled.problem) return polled;
  if (!hasAll) heard.polledAt = steadyNow();
  // The server passes a message on before it stores the message, so a poll may lack what has just been heard.
  const known = new Set(polled.messages.map(({ id }) => id));
  const messages = polled.messages.concat(heard.messages.splice(0).filter(({ id }) => !known.has(id)));
  return { ...polled, messages, since: (heard.since = textOr(messages.at(-1)?.id, since)) };
}

/** A token may be allowed only to write the topic of messages. Nothing can then be typed there for us. */
const isForbidden = (error: unknown) => error instanceof Problem && error.category === 'forbidden';

async function collectTyped(config: Config, before: Cursor['typed'], collecting: Collecting) {
  const topic = await messageTopic(config, collecting.home, collecting.table);
  const name = digest(topic.address);
  const isFirst = before?.topic !== name;
  try {
    const { messages, since, problem } = await readTopic(topic, isFirst ? 'all' : before.since, collecting);
    // The first reading of a topic only finds its end, since what stands there was not meant for us.
    const typed = (isFirst ? [] : messages)
      .filter((each) => !isOurMessage(each))
      .map(({ id, message, time }) => ({
        id: String(id),
        text: textOr(message, ''),
        at: Number(time) * SECOND || Infinity,
      }));
    return { typed, problem, cursor: isFirst && problem ? before : { topic: name, since } };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { typed: [], problem: isForbidden(error) ? undefined : error, cursor: before };
  }
}

/** Reads the taps in the reply topic, and what was typed into the topic of messages. */
export async function collectTaps(config: Config, collecting: Collecting): Promise<Collected> {
  const { home, table, cursor: saved } = collecting;
  const before = (isObject(saved) ? saved : { taps: saved }) as Cursor;
  const taps = await readTopic(await replyTopic(config, home, table), before.taps ?? 'all', collecting);
  const replies = taps.messages
    .map(({ id, message }) => ({ id: String(id), code: textOr(message, '').trim() }))
    .filter(({ code }) => collecting.isOurs(code));
  const { typed, problem, cursor } = await collectTyped(config, before.typed, collecting);
  return {
    replies,
    typed,
    cursor: { taps: taps.since, typed: cursor },
    problem: taps.problem ?? problem,
  };
}

/** ntfy sends a keepalive every 45 seconds. */
const SILENT_FOR = 100 * SECOND;
/** Subscribes to a topic, and keeps what comes for the next reading. */
export async function holdTopic(
  { name, server, headers, address }: Topic,
  { home, table, signal, onNews }: Omit<Holding, 'cursor'>,
): Promise<void> {
  const url = withPath(server, `${server.pathname}${name}/json`);
  const silence = new AbortController();
  const silent = setTimeout(() => silence.abort(), SILENT_FOR);
  const heard: Heard = { messages: [], polledAt: 0 };
  const decoder = new TextDecoder();
  let unfinished = '';
  try {
    const request = {
      url,
      headers,
      signal: AbortSignal.any([signal, silence.signal]),
      stopAfter: MOST_BYTES,
    };
    const response = await home.world.request(request);
    if (!isSuccess(response.status)) throw ntfyRefusal(response, url.host, table, home);
    await response.bytes((_size, chunk) => {
      silent.refresh();
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split('\n');
      unfinished = lines.pop() ?? '';
      for (const line of lines.map(parsed)) {
        if (line.event === 'open') subscriptions.set(address, heard);
        if (isMessage(line)) heard.messages.push(line);
        if (line.event === 'open' || (isMessage(line) && !isOurMessage(line))) onNews();
      }
    });
  } finally {
    clearTimeout(silent);
    if (subscriptions.get(address) === heard) subscriptions.delete(address);
  }
}

/** Holds both topics, until the connection to either ends. */
export async function holdTopics(config: Config, outer: Holding): Promise<void> {
  const over = new AbortController();
  const holding = { ...outer, signal: AbortSignal.any([outer.signal, over.signal]) };
  const [replies, messages] = [
    await replyTopic(config, outer.home, outer.table),
    await messageTopic(config, outer.home, outer.table),
  ];
  const taps = holdTopic(replies, holding);
  const typed = holdTopic(messages, holding).catch((error: unknown) =>
    isForbidden(error) ? taps : Promise.reject(error as Error),
  );
  await Promise.race([taps, typed]).finally(() => over.abort());
}
