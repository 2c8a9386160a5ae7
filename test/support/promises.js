import { expect } from 'vitest';

/**
 * Checks what reached one channel against the events that happened, such as "triggered w-1". Each must have come
 * under one id; any further copy must say that it may be a repeat. Returns how many copies there were.
 */
export function expectEachOnce(arrived, happened) {
  const ids = new Set();
  const events = [];
  let copies = 0;
  for (const { id, type, watchers, loop, possible_repeat } of arrived.filter(
    (message) => message.type !== 'could_not_check',
  )) {
    if (ids.has(id)) {
      expect(possible_repeat, `the copy of ${id} says so`).toBe(true);
      copies++;
    } else
      events.push(...(loop ? [`overdue ${loop.id}`] : watchers.map((watcher) => `${type} ${watcher.id}`)));
    ids.add(id);
  }
  expect(events.toSorted()).toEqual(happened.toSorted());
  return copies;
}
