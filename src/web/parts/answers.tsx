import type { CheckReport } from '../../core/reports.js';
import { Advice } from './advice.js';

export type Tone = 'good' | 'warn' | 'bad' | 'calm' | 'plain';

export function Badge({ tone, children }: { tone: Tone; children: string }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Warnings({
  lines = [],
  watcher,
}: {
  lines?: (string | false | undefined)[];
  watcher?: string;
}) {
  const given = lines.filter((line) => typeof line === 'string' && line !== '') as string[];
  return given.length === 0 ? null : (
    <ul class="warnings">
      {given.map((line) => (
        <li>
          <Advice text={line} watcher={watcher} />
        </li>
      ))}
    </ul>
  );
}

/** What a check read. The lines of a difference are coloured. */
export function Seen({ text }: { text: string }) {
  const classOf = (line: string) =>
    line.startsWith('+ ') ? 'added' : line.startsWith('- ') ? 'removed' : undefined;
  return (
    <div class="seen">
      {text.split('\n').map((line) => (
        <div class={classOf(line)}>{line}</div>
      ))}
    </div>
  );
}

const ANSWERS = { yes: ['good', 'Yes'], maybe: ['warn', 'Maybe'], not_yet: ['calm', 'Not yet'] } as const;

export function Look({ report, watcher }: { report: CheckReport; watcher?: string }) {
  if (report.answer === 'could_not_check')
    return (
      <div class="look">
        <Badge tone="bad">Could not check</Badge>
        <Seen text={report.seen} />
        <Warnings lines={[report.fix]} watcher={watcher} />
      </div>
    );
  const { answer, outcome, seen, near_miss: nearMiss, warning } = report;
  return (
    <div class="look">
      <Badge tone={outcome ? 'bad' : ANSWERS[answer][0]}>{ANSWERS[answer][1]}</Badge>
      <Seen text={outcome ? `${outcome}; ${seen}` : seen} />
      <Warnings
        watcher={watcher}
        lines={[
          report.why && `In doubt because ${report.why}.`,
          nearMiss && !seen.includes(nearMiss) && `Near miss: ${nearMiss}`,
          warning,
        ]}
      />
    </div>
  );
}
