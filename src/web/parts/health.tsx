import type { StatusReport, TodayItem } from '../../core/reports.js';
import { count, cut, oneLine } from '../../core/text.js';
import { watcherAddress } from '../page.js';
import { Advice } from './advice.js';
import { Badge, Warnings } from './answers.js';
import { Section } from './layout.js';
import { When } from './values.js';

const MOST_NAMED = 5;

/** Lists the faults that `status` counts but `today` does not list, such as a watcher that sweeps keep skipping. */
function Unlisted({ report, needs }: { report: StatusReport; needs: TodayItem[] }) {
  const listed = new Set(needs.filter(({ type }) => type === 'failing').map(({ id }) => id));
  const others = report.failing.filter(({ id }) => !listed.has(id));
  const line = ({ id, title, error, fix }: StatusReport['failing'][number]) => (
    <li>
      <a href={watcherAddress(id)}>{cut(oneLine(title), 200)}</a>: {error}. <Advice text={fix} watcher={id} />
    </li>
  );
  return (
    <>
      {others.length > 0 && <ul class="warnings">{others.slice(0, MOST_NAMED).map(line)}</ul>}
      {others.length > MOST_NAMED && (
        <details>
          <summary>and {others.length - MOST_NAMED} more</summary>
          <ul class="warnings">{others.slice(MOST_NAMED).map(line)}</ul>
        </details>
      )}
    </>
  );
}

export function Health({ report, needs }: { report: StatusReport; needs: TodayItem[] }) {
  const { healthy, problems, active, channels, owed, last_sweep_at: swept, paused_until: paused } = report;
  return (
    <section class={healthy ? 'health good' : 'health warn'} aria-label="Health">
      <p class="facts">
        <strong>{healthy ? (paused ? 'Working, but paused' : 'Working') : 'Not working as it should'}</strong>
        <span>{active} active</span>
        <span>
          {swept ? (
            <>
              last sweep <When at={swept} />
            </>
          ) : (
            'no sweep yet'
          )}
        </span>
        {channels.length > 0 && <span>sends to {channels.join(', ')}</span>}
        {owed.length > 0 && (
          <span>
            {count(owed.length, 'message')} waiting ({owed[0]?.why})
          </span>
        )}
        {report.muted && <span>{report.muted.length} muted</span>}
        {paused && (
          <span>
            paused until <When at={paused} full />
          </span>
        )}
      </p>
      <Warnings lines={problems} />
      <Unlisted report={report} needs={needs} />
    </section>
  );
}

/** Lists what is still to be set up in a terminal. A sweep that was run by hand does not count as a schedule. */
export function FirstSteps({ report, isScheduled }: { report: StatusReport; isScheduled: boolean }) {
  const steps = [
    ['Say where messages go', 'watchers setup', report.channels.length > 0],
    ['Let this machine do the checking', 'watchers cron install', isScheduled || report.live],
  ] as const;
  return steps.every(([, , isDone]) => isDone) ? null : (
    <Section title="Once, in a terminal">
      <ol class="card rows">
        {steps.map(([what, command, isDone]) => (
          <li class="row">
            <div class="what">{what}</div>
            {isDone ? <Badge tone="good">Done</Badge> : <code>{command}</code>}
          </li>
        ))}
      </ol>
    </Section>
  );
}
