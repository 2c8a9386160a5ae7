import type { View } from '../../core/reports.js';
import { cut, oneLine } from '../../core/text.js';
import { mostEvents, textOr, type Entry } from '../../core/watcher.js';
import { isGap } from '../../core/readings.js';
import type { Listed } from '../../views/list.js';
import { Badge, type Tone } from './answers.js';
import { pointText } from './chart.js';
import { dayText } from './values.js';
import { useHome } from './visit.js';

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
  if (of.view.state === 'triggered' && of.outcome)
    return <Badge tone="bad">{cut(of.outcome.replace(/:.*/s, ''), 40)}</Badge>;
  if (of.mutedUntil && of.view.watching)
    return of.service?.state === 'down' ? (
      <Badge tone="bad">Down, muted</Badge>
    ) : (
      <Badge tone="plain">Muted</Badge>
    );
  if (of.service?.state === 'down') return <Badge tone="bad">Down</Badge>;
  const [tone, label] = STATES[of.view.state];
  return <Badge tone={tone}>{label}</Badge>;
}

export const titleFor = (entry: Partial<Entry>, id: string) =>
  cut(oneLine(textOr(entry.title, id)), 200) || id;

/** Says whether a watcher goes on. */
export function Outlook({ of: { entry, view } }: { of: Listed }) {
  const { timezone } = useHome().settings;
  if (!view.watching)
    return <span>{view.state === 'invalid' ? 'not watched until it is mended' : 'no longer watched'}</span>;
  const most = mostEvents(entry);
  const tells =
    most === 1 ? 'tells once' : most === Infinity ? 'tells every time' : `tells up to ${most} times`;
  const until = view.fires_at ?? view.expires_at;
  return (
    <span>
      {tells}
      {until && `, watched until ${dayText(Date.parse(until), timezone)}`}
    </span>
  );
}

/** Gives a watcher's number as it was last read. */
export function lastNumber({ points, readings }: Listed): string | undefined {
  const last = points.findLast((point) => !isGap(point));
  return last && pointText(last, readings[0]?.unit ?? null);
}
