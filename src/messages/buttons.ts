import type { Button } from './rendered.js';

const LABELS: Record<Button, string> = {
  done: 'Done',
  snooze: 'Snooze',
  renew: 'Keep watching',
  confirm: 'That was it',
  ignore: 'Ignore this',
  complete: 'Complete',
  stop: 'Stop',
};

/** What a button reads, among the others of a message of this type. */
export function labelOf(button: Button, all: readonly Button[], type: string): string {
  // Beside Complete, "Done" would seem to close the loop.
  if (button === 'done' && all.includes('complete')) return 'Seen';
  return button === 'renew' && type === 'late' ? 'Wait again' : LABELS[button];
}
