import {
  firstOf,
  isGroupable,
  isInboxType,
  nameOfAll,
  ownerOf,
  type EventType,
  type Message,
  type MessageWatcher,
  type WatcherEvent,
} from '../core/message.js';
import { groupBy } from '../core/values.js';
import { expired } from './expired.js';
import { expiring } from './expiring.js';
import { late } from './late.js';
import { ledger } from './ledger.js';
import { lines } from './lines.js';
import { maybe } from './maybe.js';
import { aboutOneWatcher, aboutSeveral, forPerson } from './personal.js';
import { recovered } from './recovered.js';
import { reminder } from './reminder.js';
import {
  render,
  type Button,
  type Content,
  type MessageHead,
  type Person,
  type Personal,
  type RenderedMessage,
} from './rendered.js';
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
  const ids =
    meant.length > 5
      ? nameOfAll(events.map(({ id }) => id))
      : meant.map((event) => event.reminder?.event ?? event.id).join(' ');
  return `${nagging.length > 0 && !about?.last ? 'To stop the reminders' : 'When it is done'}: watchers ack ${ids}${home}`;
}

/** The buttons that would do something. */
export function actionsFor(events: Events): Button[] {
  const [{ type, confirmable, ignorable, loop, stoppable, lists }] = events;
  if ((!isInboxType(type) && type !== 'reminder') || lists?.length === 0) return [];
  if (stoppable) return ['done', 'snooze', 'stop'];
  const newest = [...groupBy(events, (event) => ownerOf(event) ?? '').values()].map(
    (own) => own.at(-1) ?? own[0],
  );
  if (newest.every((event) => event.type === 'recovered')) return [];
  if (confirmable) return ['confirm', 'done', 'snooze'];
  if (loop && !loop.reminder) return ['complete', 'done', 'snooze'];
  const hasEnded = ({ renewable, watchers }: WatcherEvent) => renewable && !watchers[0]?.watching;
  const mayRenew =
    firstOf(events[0]).type === 'expiring' ||
    (firstOf(events[0]).type === 'late' && events[0].renewable) ||
    (isGroupable(events[0]) ? newest.every(hasEnded) : events.some(hasEnded));
  if (ignorable && events.length === 1) return ['done', 'ignore', mayRenew ? 'renew' : 'snooze'];
  return mayRenew ? ['done', 'snooze', 'renew'] : ['done', 'snooze'];
}

/** A group as programs get it: the messages that it holds, under the title that a person would get. */
function group(events: Events, text: Pick<Personal, 'title' | 'sizes' | 'body'>): Content {
  const { title, sizes } = text;
  const watchers = [
    ...new Map(events.flatMap((event) => event.watchers).map((each) => [each.id, each])).values(),
  ];
  return {
    type: 'group',
    subject: title,
    watchers,
    messages: events.map(messageFor),
    sizes,
    body: (size) => `${title}\n${text.body(size)}`,
  };
}

/** Writes for a person the events that are about watchers, but for a notice of several expiries. */
function personalText(events: Events, person: Person) {
  const last = events.at(-1) ?? events[0];
  const { type, loop } = firstOf(last);
  if (loop || !isInboxType(type) || type === 'expiring' || (type === 'expired' && events.length > 1))
    return undefined;
  const byWatcher = [...groupBy(events, (event) => ownerOf(event) ?? '').values()];
  return byWatcher.length > 1
    ? aboutSeveral(byWatcher, person)
    : aboutOneWatcher(events, contentOf([firstOf(last)]), person);
}

function withoutExcerpts(event: WatcherEvent): WatcherEvent {
  if (!event.watchers.some(({ excerpt }) => excerpt !== undefined)) return event;
  return { ...event, watchers: event.watchers.map(({ excerpt: _excerpt, ...watcher }) => watcher) };
}

export interface RenderOptions {
  excerpts?: boolean;
  person?: Person;
}

/** The message for one event, for several expiries, or for a group. */
export function renderEvents(
  head: MessageHead,
  given: Events,
  { excerpts, person }: RenderOptions = {},
): RenderedMessage {
  const events = excerpts ? given : (given.map(withoutExcerpts) as unknown as Events);
  const [first] = events;
  const isGroup = events.length > 1 && isGroupable(first);
  const writtenFor =
    person ??
    (isGroup ? { canAnswer: false, zone: first.zone ?? 'UTC', now: Date.parse(first.at) } : undefined);
  const text = writtenFor && personalText(events, writtenFor);
  const actions = actionsFor(events);
  // Keys added after a spread are slow in V8, and `inbox --json` renders every event.
  const content = Object.assign(isGroup && text ? group(events, text) : contentOf(events), {
    urgent: events.find(({ urgent }) => urgent)?.urgent,
    outdated: events.every(({ outdated }) => outdated) || undefined,
    isLowest: first.isLowest,
    howToAct: howToAct(events),
    actions,
  });
  if (!person) return render(head, content);
  // What closes itself needs no command to clear it.
  const asksForAck = !person.canAnswer && actions.length > 0 && !events.every(({ isNews }) => isNews);
  return render(
    head,
    content,
    text
      ? { ...text, actions, howToAct: asksForAck ? content.howToAct : undefined }
      : forPerson(content, person),
  );
}

export function messageFor(event: WatcherEvent): Message {
  return renderEvents({ id: event.id, at: event.at, possible_repeat: false }, [event]).message;
}
