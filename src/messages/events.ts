import {
  firstOf,
  isNewsType,
  type EventType,
  type Message,
  type MessageWatcher,
  type WatcherEvent,
} from '../core/message.js';
import { expired } from './expired.js';
import { expiring } from './expiring.js';
import { late } from './late.js';
import { ledger } from './ledger.js';
import { lines } from './lines.js';
import { maybe } from './maybe.js';
import { recovered } from './recovered.js';
import { reminder } from './reminder.js';
import { render, type Button, type Content, type MessageHead, type RenderedMessage } from './rendered.js';
import { triggered } from './triggered.js';

type Events = readonly [WatcherEvent, ...WatcherEvent[]];

const ofOne =
  (renderer: (event: WatcherEvent, watcher: MessageWatcher) => Content) =>
  ([event]: Events) =>
    event.watchers[0] ? renderer(event, event.watchers[0]) : lines(event);

const RENDERERS: Record<EventType, (events: Events) => Content> = {
  triggered: ofOne(triggered),
  maybe: ofOne(maybe),
  recovered: ofOne(recovered),
  late: ofOne(late),
  expired,
  expiring,
  ledger: ([event]) => ledger(event),
  reminder: ([event]) =>
    event.reminder ? reminder(contentOf([firstOf(event)]), event.reminder, event.at) : lines(event),
  digest: ([event]) => lines(event),
  confirmation: ([event]) => lines(event),
  custom: ([event]) => lines(event),
};

const contentOf = (events: Events): Content => RENDERERS[events[0].type](events);

/**
 * The line that says how to acknowledge a message. Expiries and overdue loops have their own commands in their
 * advice, so they get this line only if they nag.
 */
function howToAct(events: Events): string | undefined {
  const [{ type, reminder: about, home = '' }] = events;
  const nagging = events.filter(({ nag }) => nag !== undefined);
  const meant = about || type === 'triggered' || type === 'late' ? events : nagging;
  if (meant.length === 0) return undefined;
  const ids = meant.length > 5 ? '--all' : meant.map((event) => event.reminder?.event ?? event.id).join(' ');
  return `${nagging.length > 0 && !about?.last ? 'To stop the reminders' : 'When it is done'}: watchers ack ${ids}${home}`;
}

function actionsFor(events: Events): Button[] {
  const [{ type, confirmable, ignorable, loop }] = events;
  if (!isNewsType(type) && type !== 'reminder') return [];
  if (confirmable) return ['confirm', 'done', 'snooze'];
  if (loop && !loop.reminder) return ['complete', 'done', 'snooze'];
  if (ignorable) return ['done', 'ignore', 'renew'];
  return ['done', 'snooze', ...(events.some(({ renewable }) => renewable) ? (['renew'] as const) : [])];
}

function withoutExcerpts(event: WatcherEvent): WatcherEvent {
  if (!event.watchers.some(({ excerpt }) => excerpt !== undefined)) return event;
  return { ...event, watchers: event.watchers.map(({ excerpt: _excerpt, ...watcher }) => watcher) };
}

/** The message for one event, or for several expiries. */
export function renderEvents(head: MessageHead, given: Events, { excerpts = false } = {}): RenderedMessage {
  const events = excerpts ? given : (given.map(withoutExcerpts) as unknown as Events);
  // Keys added after a spread are slow in V8, and `inbox --json` renders every event.
  const content = Object.assign(contentOf(events), {
    urgent: events.find(({ urgent }) => urgent)?.urgent,
    howToAct: howToAct(events),
    actions: actionsFor(events),
  });
  return render(head, content);
}

export function messageFor(event: WatcherEvent): Message {
  return renderEvents({ id: event.id, at: event.at, possible_repeat: false }, [event]).message;
}
