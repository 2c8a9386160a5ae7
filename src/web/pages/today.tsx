import type { StatusReport, TodayItem } from '../../core/reports.js';
import { count, cut, oneLine } from '../../core/text.js';
import { formatShort } from '../../core/zone.js';
import { ack, snooze } from '../../operations/events/ack.js';
import { today } from '../../operations/events/today.js';
import { listLoops } from '../../operations/ledger/loops.js';
import { status } from '../../operations/setup/status.js';
import { confirm } from '../../operations/watchers/confirm.js';
import { renew } from '../../operations/watchers/renew.js';
import { Button } from '../forms/controls.js';
import { idIn, watcherAddress, type Action, type View } from '../page.js';
import { Badge, Warnings, type Tone } from '../parts/answers.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { paged } from '../parts/paging.js';
import { titleFor } from '../parts/state.js';
import { addressOf, DAYS_AHEAD, Timeline } from '../parts/timeline.js';
import { dayText, Outside, When } from '../parts/values.js';
import { AddressForm } from './add.js';

const BADGES: Partial<Record<TodayItem['type'], [Tone, string]>> = {
  late: ['warn', 'Late'],
  overdue: ['warn', 'Overdue'],
  failing: ['bad', 'Cannot be checked'],
  still_true: ['calm', 'Still so'],
};

function Need({ item, occurrence }: { item: TodayItem; occurrence: string | undefined }) {
  const { type, id, title, at, next, detail, url, watcher, renewable, confirmable } = item;
  const [tone, badge] = BADGES[type] ?? ['good', undefined];
  const event = type === 'event' ? id : item.event;
  return (
    <li class={`need ${tone}`}>
      <div class="what">
        <h3>
          <a href={addressOf(item)}>{cut(oneLine(title), 200)}</a>{' '}
          {badge && <Badge tone={tone}>{badge}</Badge>}
        </h3>
        {next && next !== title && <p>{cut(next, 500)}</p>}
        <p class="facts">
          {at && (
            <span>
              {(type === 'late' || type === 'overdue') && 'due '}
              <When at={at} />
            </span>
          )}
          {detail && <span>{cut(oneLine(detail), 160)}</span>}
          <Outside url={url} />
        </p>
      </div>
      <div class="buttons">
        {confirmable && (
          <Button action="confirm" hidden={{ id }} about={title}>
            That was it
          </Button>
        )}
        {event && renewable && (
          <Button action="keep" hidden={{ id: event, watcher }} about={title}>
            Keep watching
          </Button>
        )}
        {event && (
          <Button action="snooze" hidden={{ id: event }} about={title}>
            Snooze
          </Button>
        )}
        {type === 'overdue' ? (
          <Button action="complete" hidden={{ id, occurrence, from: 'today' }} about={title} class="lead">
            Complete
          </Button>
        ) : (
          event && (
            <Button action="ack" hidden={{ id: event }} about={title} class="lead">
              Done
            </Button>
          )
        )}
      </div>
    </li>
  );
}

const MOST_NAMED = 5;

/** Lists the faults that `status` counts but `today` does not list, such as a watcher that sweeps keep skipping. */
function Unlisted({ report, needs }: { report: StatusReport; needs: TodayItem[] }) {
  const listed = new Set(needs.filter(({ type }) => type === 'failing').map(({ id }) => id));
  const others = report.failing.filter(({ id }) => !listed.has(id));
  return others.length === 0 ? null : (
    <ul class="warnings">
      {others.slice(0, MOST_NAMED).map(({ id, title, error, fix }) => (
        <li>
          <a href={watcherAddress(id)}>{cut(oneLine(title), 200)}</a>: {error}. {fix}
        </li>
      ))}
      {others.length > MOST_NAMED && (
        <li>
          For {others.length - MOST_NAMED} more, see <code>watchers status</code>.
        </li>
      )}
    </ul>
  );
}

function Health({ report, needs }: { report: StatusReport; needs: TodayItem[] }) {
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

function Beginning({ report }: { report: StatusReport }) {
  const steps = [
    ['Say where messages go', 'watchers init', report.channels.length > 0],
    [
      'Let cron do the checking',
      'watchers cron install',
      Boolean(report.last_sweep_at ?? report.first_sweep_at),
    ],
  ] as const;
  return (
    <>
      <Section title="Nothing is being watched yet">
        <p class="intro">
          A watcher asks one question until the answer is yes, and then sends you one message. Begin with an
          address, or <a href="add">pick a kind</a>: a mail, a date, a file, a pull request.
        </p>
        <AddressForm />
      </Section>
      {steps.some(([, , isDone]) => !isDone) && (
        <Section title="Once, in a terminal">
          <ol class="card rows">
            {steps.map(([what, command, isDone]) => (
              <li>
                <div class="what">{what}</div>
                {isDone ? <Badge tone="good">Done</Badge> : <code>{command}</code>}
              </li>
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

export const todayPage: View = async (home, query) => {
  const { needs_you: needs, upcoming, older_events: older } = today(home, { days: DAYS_AHEAD });
  const report = await status(home);
  // Events are shown newest first, and the other items keep their order.
  const events = needs.filter(({ type }) => type === 'event');
  const { shown, links } = paged([...events.toReversed(), ...needs.slice(events.length)], './', query);
  const loops = shown.some(({ type }) => type === 'overdue') ? listLoops(home) : [];
  const isEmpty = report.active + needs.length + upcoming.length === 0;
  const body = (
    <>
      <Heading title="Today" under={dayText(home.world.now(), home.settings.timezone)} />
      {(!isEmpty || report.last_sweep_at) && <Health report={report} needs={needs} />}
      {isEmpty ? (
        <Beginning report={report} />
      ) : (
        <>
          <Section title="Needs you" note={needs.length > 0 && needs.length + older}>
            {needs.length === 0 ? (
              <Empty title="Nothing needs you." />
            ) : (
              <ul class="card rows">
                {shown.map((item) => (
                  <Need item={item} occurrence={loops.find(({ id }) => id === item.id)?.occurrence} />
                ))}
              </ul>
            )}
            {links}
            {older > 0 && (
              <p class="soft small">
                For {count(older, 'older event')}, see <code>watchers inbox</code>.
              </p>
            )}
          </Section>
          <Section title={`The next ${DAYS_AHEAD} days`}>
            <Timeline items={upcoming} />
          </Section>
        </>
      )}
    </>
  );
  return { title: needs.length > 0 ? `Today (${needs.length + older})` : 'Today', section: 'today', body };
};

export const acknowledge: Action = async (home, form) => {
  const { acknowledged: events } = await ack(home, idIn(form));
  return { to: './', text: events.length > 0 ? 'Done.' : 'That was done already.' };
};

export const confirmMaybe: Action = async (home, form) => {
  const { entry, watching } = await confirm(home, idIn(form));
  return {
    to: './',
    text: `Confirmed. “${titleFor(entry, entry.id)}” is ${watching ? 'still' : 'no longer'} watched.`,
  };
};

export const snoozeEvent: Action = async (home, form) => {
  const { until } = await snooze(home, idIn(form));
  return { to: './', text: `Snoozed until ${formatShort(Date.parse(until), home.settings.timezone)}.` };
};

export const keepWatching: Action = async (home, form) => {
  const { entry, first_look: look, warnings } = await renew(home, form.get('watcher') ?? '');
  await ack(home, idIn(form));
  const until = dayText(Date.parse(entry.expires_at), home.settings.timezone);
  return { to: './', text: `Watching “${titleFor(entry, entry.id)}” until ${until}.`, look, warnings };
};
