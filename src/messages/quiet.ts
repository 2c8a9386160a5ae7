// This file words what a watcher with `expect_every` has seen.
import { formatDuration, SECOND } from '../core/duration.js';
import type { Maybe } from '../core/phase.js';
import { cut, oneLine } from '../core/text.js';

export const doubtfulArrival = ({ seen, why }: Maybe) => `${cut(oneLine(seen), 200)} (${why})`;

export function quietSeen(quietFor: number, how: string, read: string, doubtful: string | undefined): string {
  const expected = `expected ${how}`;
  return [
    quietFor < SECOND ? expected : `nothing has come for ${formatDuration(quietFor)} (${expected})`,
    `; ${read}`,
    doubtful ? `\nThis came, but did not count: ${doubtful}` : '',
  ].join('');
}
