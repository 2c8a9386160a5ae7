import { expect } from 'vitest';
import { eventually } from '../support/home.js';

/** Starts `live`, and waits until it has logged each of these phrases. */
export async function startLive(t, ...phrases) {
  const live = t.start(['live']);
  live.logged = (phrase, times = 1) =>
    eventually(() =>
      expect(live.output.stderr.split(phrase).length, live.output.stderr).toBeGreaterThan(times),
    );
  for (const phrase of ['Watching', ...phrases]) await live.logged(phrase);
  return live;
}
