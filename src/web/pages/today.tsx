import type { Child } from 'hono/jsx';
import { refusalOf } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import type { LoopReport, StatusReport, TodayItem } from '../../core/reports.js';
import { count, cut, oneLine } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { installedWith } from '../../setup/schedulers/install.js';
import { expiringSoon, list } from '../../views/list.js';
import { listLoops } from '../../views/loops.js';
import { status } from '../../views/status.js';
import { today } from '../../views/today.js';
import { AddressForm } from '../forms/address.js';
import { blank, type Filled } from '../forms/refusal.js';
import { ReminderLine } from '../forms/reminder.js';
import { loopAddress, type Page, type View } from '../page.js';
import { Expiring } from '../parts/expiring.js';
import { FirstSteps, Health } from '../parts/health.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { Need } from '../parts/needs.js';
import { Rows } from '../parts/outcomes.js';
import { paged } from '../parts/paging.js';
import { DAYS_AHEAD, Timeline } from '../parts/timeline.js';
import { dayText } from '../parts/values.js';

const MOST_NEWS = 30;

/** The order does not depend on the inbox's, so that an event that is put back returns to its place. */
const newestFirst = (a: TodayItem, b: TodayItem) =>
  (b.at ?? '').localeCompare(a.at ?? '') || b.title.localeCompare(a.title);

async function beginning(home: Home, report: StatusReport, reminder: Child): Promise<Child> {
  // A scheduler that cannot be asked is taken to have no sweep, which `cron install` will then explain.
  const isScheduled = Boolean(await installedWith(home, 'sweep').catch(() => undefined));
  return (
    <>
      <Section title="Nothing is being watched yet">
        <p class="intro">
          A watcher asks one question until the answer is yes, and then sends you one message. Begin with a
          reminder, an address, or <a href="add">something else</a>: a reply, a file, a site that is down.
        </p>
        <div class="stack">
          {reminder}
          <AddressForm />
        </div>
      </Section>
      <FirstSteps report={report} isScheduled={isScheduled} />
    </>
  );
}

export async function todayWith(home: Home, query: URLSearchParams, filled: Filled): Promise<Page> {
  // The horizon is as far as a snooze can reach, so that every snoozed event is listed.
  const { needs_you: all, news, upcoming, older_events: older } = today(home, { days: MAX_LIFE_DAYS });
  const report = await status(home);
  const expiring = expiringSoon(home);
  const isExpiryNotice = ({ event_type: type }: TodayItem) => type === 'expiring';
  const notices = all.filter(isExpiryNotice).map(({ id }) => id);
  const needs = all.filter((item) => !isExpiryNotice(item));
  // Events are shown newest first, and the other items keep their order. Snoozed events come last.
  const events = needs.filter(({ type }) => type === 'event');
  const snoozed = upcoming.filter(({ type }) => type === 'snoozed');
  const { shown, links } = paged(
    [...events.toSorted(newestFirst), ...needs.slice(events.length), ...snoozed],
    './',
    query,
  );
  let loops: LoopReport[] = [];
  // A damaged ledger has a row of its own among what needs you, and must not take the page down.
  refusalOf(() => (loops = listLoops(home)));
  const undated = loops.filter(({ due }) => !due);
  const loopOf = (item: TodayItem) =>
    loops.find(({ id, reminder }) => id === item.loop && !item.watcher && !reminder);
  const ids = shown.map(({ watcher }) => watcher);
  const watchers = new Map(list(home, { ids }).map((listed) => [listed.id, listed]));
  const ending = <Expiring slots={expiring} notices={notices} />;
  const rows = [
    ...(notices.length > 0 ? [ending] : []),
    ...shown.map((item) => (
      <Need item={item} loop={loopOf(item)} listed={watchers.get(item.watcher ?? '')} />
    )),
  ];
  const total = needs.length + older + Math.min(1, notices.length);
  const isEmpty =
    report.active + all.length + news.length + upcoming.length + loops.length === 0 && !query.has('done');
  const reminder = <ReminderLine filled={filled} />;
  const body = (
    <>
      <Heading title="Today" under={dayText(home.world.now(), home.settings.timezone)} />
      {(!isEmpty || report.last_sweep_at) && <Health report={report} needs={needs} />}
      {isEmpty ? (
        await beginning(home, report, reminder)
      ) : (
        <>
          <Section title="Needs you" note={total > 0 ? total : rows.length > 0 && 'nothing just now'}>
            <Rows rows={rows} empty={<Empty title="Nothing needs you." />} />
            {links}
            {older > 0 && (
              <p class="soft small">{count(older, 'older event')} will appear as these are dealt with.</p>
            )}
          </Section>
          {expiring.length > 0 && notices.length === 0 && <div class="card rows apart">{ending}</div>}
          {news.length > 0 && (
            <Section title="News" note="these leave by themselves">
              <ul class="card rows">
                {news
                  .toSorted(newestFirst)
                  .slice(0, MOST_NEWS)
                  .map((item) => (
                    <li>
                      <Need item={item} loop={undefined} />
                    </li>
                  ))}
              </ul>
            </Section>
          )}
          {undated.length > 0 && (
            <p class="facts apart">
              Open, with no date:
              {undated.slice(0, MOST_NEWS).map(({ id, title }) => (
                <a href={loopAddress(id)}>{cut(oneLine(title), 100)}</a>
              ))}
            </p>
          )}
          <div class="apart">{reminder}</div>
          <Section title={`The next ${DAYS_AHEAD} days`}>
            <Timeline items={upcoming} />
          </Section>
        </>
      )}
    </>
  );
  return { title: total > 0 ? `Today (${total})` : 'Today', section: 'today', body, rows };
}

export const todayPage: View = (home, query) => todayWith(home, query, blank());
