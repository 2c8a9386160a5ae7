// A line with one wrong byte is often still JSON. These tests find such damage before it can break the code
// that reads the record.
import { EVENT_TYPES, isInboxType } from '../core/message.js';
import { isObject, own, type JsonObject } from '../core/values.js';
import type { RecordBody } from './journal-records.js';
import { unpack } from './journal-summary.js';

const isText = (value: unknown) => typeof value === 'string';
const isTexts = (value: unknown) => Array.isArray(value) && value.every(isText);
const isTime = (value: unknown) => isText(value) && !Number.isNaN(Date.parse(value));
const hasTexts = (value: unknown, ...keys: string[]): value is JsonObject =>
  isObject(value) && keys.every((key) => isText(value[key]));

const isRevision = (mark: unknown) =>
  hasTexts(mark, 'key') && typeof mark.born === 'number' && isObject(mark.state);

const hasMaybes = (watcher: unknown) =>
  isObject(watcher) && isObject(watcher.data) && Array.isArray(watcher.data.maybes);

function isEvent(event: unknown): boolean {
  if (!hasTexts(event, 'id') || !isTime(event.at) || !Array.isArray(event.watchers)) return false;
  const { type, to, loop, advice = [], watchers } = event;
  return (
    (EVENT_TYPES as readonly unknown[]).includes(type) &&
    (to === null || isTexts(to)) &&
    isTexts(advice) &&
    (type !== 'reminder' ||
      isTexts(event.lists) ||
      (hasTexts(event.reminder, 'event', 'type', 'at') && isInboxType(String(event.reminder.type)))) &&
    (type !== 'maybe' || watchers.every(hasMaybes)) &&
    (type !== 'ledger' || hasTexts(loop, 'id', 'title', 'due')) &&
    watchers.every((watcher) => hasTexts(watcher, 'id', 'title', 'escalate', 'seen'))
  );
}

const isChange = (record: JsonObject) => isText(record.watcher) && isRevision(record.mark);
const hasEvents = (record: JsonObject) => isTexts(record.events);
const hasImages = (images: unknown) =>
  isObject(images) &&
  [images.entries, images.loops, images.events].every((list) => Array.isArray(list) && list.every(isObject));
const isSend = (record: JsonObject) => hasTexts(record, 'channel', 'message') && hasEvents(record);

const SHAPES: Record<RecordBody['type'], (record: JsonObject) => boolean> = {
  added: isChange,
  edited: isChange,
  renewed: isChange,
  rearmed: isChange,
  cancelled: isChange,
  noted: isChange,
  vanished: isChange,
  undone: isChange,
  event: (record) => isEvent(record.event) && (!('mark' in record) || isChange(record)),
  action: (record) =>
    hasTexts(record, 'action', 'source') &&
    isTexts(record.ids) &&
    (!record.images || hasImages(record.images)),
  attempt: isSend,
  receipt: isSend,
  failure: (record) => isSend(record) && isText(record.error),
  settled: hasEvents,
  ack: hasEvents,
  printed: hasEvents,
  remark: ({ trouble }) =>
    hasTexts(trouble, 'key', 'category', 'detail', 'fix') &&
    (!trouble.watcher || hasTexts(trouble.watcher, 'id', 'title')),
  reported: (record) => isTexts(record.troubles),
  mended: (record) => isTexts(record.troubles),
  snoozed: (record) => isEvent(record.event) && isTime(record.until),
  reopened: (record) => isEvent(record.event),
  paused: (record) => isTime(record.until) && isTexts(record.of ?? []),
  throttled: (record) => isText(record.channel) && typeof record.retry_at === 'number',
  digested: (record) => isText(record.day),
  keyed: (record) => isText(record.key),
  dropped: (record) => hasEvents(record) && isText(record.reason),
  unless_answered: hasEvents,
  restored: (record) =>
    isText(record.loss) && isObject(record.summary) && unpack(record.summary) !== undefined,
  obsolete: () => false,
  followed: (record) => isTexts(record.mails),
  replied: () => true,
  withdrawn: (record) => isText(record.channel),
};

export function isWhole(record: JsonObject): boolean {
  return isTime(record.at) && (own(SHAPES, String(record.type))?.(record) ?? false);
}
