// Other machines post their pings to an ntfy topic, which is read here as a channel's taps are.

import { DAY, MINUTE, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { quoted } from '../../core/text.js';
import type { JsonObject } from '../../core/values.js';
import { textOr } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import { reportOnce, type RecordBody } from '../../store/journal-records.js';
import { readJournal } from '../../store/journal.js';
import { withStateLock } from '../../store/lock.js';
import {
  addPing,
  awaitedPing,
  parsePing,
  PING_NAME,
  readPings,
  savePings,
  type Pings,
} from '../../store/pings.js';
import { readRegistry } from '../../store/registry-file.js';
import { readTopic, SERVER_MEMORY } from './taps.js';
import { messageTopic } from './topics.js';

const TIME_TO_READ = 20 * SECOND;
const MOST_STRAYS = 50;

export const pingTopic = (home: Home) =>
  home.settings.pings
    ? messageTopic(home.settings.pings, home, 'pings')
    : Promise.reject(new Problem('config', '[pings] has a fault in config.toml', 'Run: watchers doctor'));

/** Each unknown name is reported once, and a flood of them once a day. */
function strayReport(pings: Pings, names: string[], home: Home): RecordBody[] {
  const now = home.world.now();
  const { names: told = [], at = 0 } = pings.strays ?? {};
  const fresh = [...new Set(names)].filter((name) => !told.includes(name));
  if (fresh.length === 0 || Math.abs(now - at) < DAY) return [];
  pings.strays = { names: [...told, ...fresh].slice(-MOST_STRAYS), at: now };
  const listed =
    fresh.slice(0, 3).map(quoted).join(', ') + (fresh.length > 3 ? ` and ${fresh.length - 3} more` : '');
  return [
    reportOnce({
      key: `once:pings:${now}`,
      category: 'pings',
      detail: `A ping came for ${home.secrets.redact(listed)}, which no watcher awaits`,
      fix: 'Correct the name that the job sends, or watch it with: watchers add ping NAME',
    }),
  ];
}

async function collect(home: Home): Promise<void> {
  const topic = await pingTopic(home);
  const name = digest(topic.address);
  const cursorIn = ({ read }: Pings) => (read?.topic === name ? read : undefined);
  const from = cursorIn(readPings(home))?.since ?? 'all';
  const polled = await readTopic(topic, from, {
    home,
    table: 'pings',
    signal: AbortSignal.timeout(TIME_TO_READ),
  });
  const reports = await withStateLock(home, () => {
    const [pings, now] = [readPings(home), home.world.now()];
    const read = cursorIn(pings);
    // Another process may have stored some of these messages meanwhile, or more than these.
    const stored = polled.messages.findIndex(({ id }) => id === read?.since);
    if (stored < 0 && (read?.since ?? 'all') !== from) return [];
    const skew = polled.skew ?? read?.skew ?? 0;
    // A server that has not stored the cursor's message answers with all that it has. Unless the server's clock has
    // gone back, what is older than that message has been read.
    const isRead = ({ time }: JsonObject) =>
      read?.sent && Number(time) < read.sent && (read.sent - 1) * SECOND + skew <= now;
    const messages = polled.messages.slice(stored + 1).filter((each) => !isRead(each));
    if (messages.length === 0 && Math.abs(now - (read?.at ?? 0)) < MINUTE) return [];
    const watched = new Set(messages.length > 0 ? readRegistry(home).entries.flatMap(awaitedPing) : []);
    const strays: string[] = [];
    for (const { message, time } of messages) {
      const { name: sender, ...ping } = parsePing(textOr(message, ''));
      const at = Math.min(now, Math.max(read?.at ?? 0, Number(time) * SECOND + skew || now));
      if (watched.has(sender)) addPing(pings, sender, { ...ping, at }, home);
      else if (read) strays.push(PING_NAME.test(sender) ? sender : '(no name)');
    }
    if (read && now - read.at > SERVER_MEMORY) pings.blindUntil = now - SERVER_MEMORY;
    const last = messages.at(-1);
    pings.read = {
      topic: name,
      since: textOr(last?.id, read?.since ?? 'all'),
      sent: last ? Number(last.time) : read?.sent,
      at: now,
      skew,
    };
    const report = strayReport(pings, strays, home);
    savePings(home, pings);
    return report;
  });
  if (reports.length > 0) await readJournal(home).write(() => reports);
  if (polled.problem) throw polled.problem;
}

const readings = new WeakMap<Home['settings'], { running: Promise<void>; next?: Promise<void> }>();

/** Reads the topic, if there is one. Those who ask during a reading share it, unless they know of `news`. */
export function collectPings(home: Home, { news = false } = {}): Promise<void> {
  const { settings } = home;
  if (settings.pings === undefined) return Promise.resolve();
  const reading = readings.get(settings);
  const again = () => collectPings(home);
  if (reading) return news ? (reading.next ??= reading.running.then(again, again)) : reading.running;
  const running = collect(home).finally(() => readings.delete(settings));
  readings.set(settings, { running });
  return running;
}
