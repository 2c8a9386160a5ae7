import type { View } from '../../core/reports.js';
import { cut, oneLine } from '../../core/text.js';
import { textOr, type Entry } from '../../core/watcher.js';
import type { Listed } from '../../operations/watchers/list.js';
import { Badge, type Tone } from './answers.js';

const STATES = {
  invalid: ['bad', 'Invalid'],
  failing: ['bad', 'Failing'],
  maybe: ['warn', 'Maybe'],
  late: ['warn', 'Late'],
  holding: ['calm', 'So, but not for long'],
  still_true: ['calm', 'Still so'],
  active: ['calm', 'Watching'],
  triggered: ['good', 'Fired'],
  expired: ['plain', 'Expired'],
  cancelled: ['plain', 'Cancelled'],
} satisfies Record<View['state'], [Tone, string]>;

export function StateBadge({ of }: { of: Listed }) {
  const [tone, label] = STATES[of.view.state];
  return <Badge tone={tone}>{label}</Badge>;
}

export const titleFor = (entry: Entry, id: string) => cut(oneLine(textOr(entry.title, id)), 200) || id;
