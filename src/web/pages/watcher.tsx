import type { Child } from 'hono/jsx';
import { refusalOf } from '../../core/errors.js';
import { field } from '../../core/fields.js';
import { hasEnded } from '../../core/phase.js';
import type { Renewal } from '../../core/requests.js';
import { count, cut, oneLine } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { isObject } from '../../core/values.js';
import { textOr } from '../../core/watcher.js';
import { kindOf } from '../../kinds/table.js';
import { history, type HistoryItem } from '../../operations/events/history.js';
import { cancel } from '../../operations/watchers/cancel.js';
import { check } from '../../operations/watchers/check.js';
import { show, type Listed } from '../../operations/watchers/list.js';
import { logs } from '../../operations/watchers/logs.js';
import { renew } from '../../operations/watchers/renew.js';
import type { Home } from '../../store/home.js';
import { Button, Controls, Form } from '../forms/controls.js';
import { changesIn, configKeyOf, inputsFor, OPTION_INPUTS, type Input } from '../forms/inputs.js';
import { actOrShowRefusal, type Filled } from '../forms/refusal.js';
import { storedInputs, type StoredInput } from '../forms/stored.js';
import { address, idIn, loopAddress, watcherAddress, type Action, type Page, type View } from '../page.js';
import { Look, Seen, Warnings } from '../parts/answers.js';
import { Chart } from '../parts/chart.js';
import { useHome } from '../parts/home-context.js';
import { Heading, Section } from '../parts/layout.js';
import { StateBadge, titleFor } from '../parts/state.js';
import { dayText, inWords, Outside, When } from '../parts/values.js';

const MOST_HISTORY = 50;
const MOST_OUTPUT = 200;

const EXPIRES = OPTION_INPUTS.filter(({ name }) => name === 'expires').map((input) => ({
  ...input,
  hint: 'Such as 2w from now, or a date. Left empty, it gets 30 days more',
}));
const NEW_DATE = inputsFor({ date: field.time('A new date to wait for') }, '');
const renewalInputs = ({ entry }: Listed): Input[] =>
  kindOf(entry)?.withDate ? [...NEW_DATE, ...EXPIRES] : EXPIRES;

function valueOf({ name, text, field: { form } }: StoredInput): Child {
  if (name === 'loop') return <a href={loopAddress(text)}>{text}</a>;
  return form === 'flag' ? 'Yes' : text;
}

function Question({ listed: { id, entry, view } }: { listed: Listed }) {
  const nextLook = timeIfValid(view.next_check_at);
  const home = useHome();
  const inputs = storedInputs(entry, home).filter(({ name, text }) => text && name !== 'title');
  const row = (input: StoredInput): [string, Child] => [input.label, valueOf(input)];
  const rows: [string, Child][] = [
    ...inputs.filter(configKeyOf).map(row),
    ...inputs.filter((input) => !configKeyOf(input)).map(row),
    ['Next check', nextLook && (nextLook <= home.world.now() ? 'at the next sweep' : <When at={nextLook} />)],
    ['ID', <code>{id}</code>],
  ];
  return (
    <dl class="card pairs">
      {rows.map(
        ([label, value]) =>
          value && (
            <div>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Output({ id }: { id: string }) {
  const home = useHome();
  let shown: Child;
  const gone = refusalOf(() => {
    const { lines, total_lines: total, running, exit_code: code } = logs(home, id, { tail: MOST_OUTPUT });
    shown = (
      <div class="card stack">
        <p class="facts">
          <span>{running ? 'Still running' : code === null ? 'Ended' : `Exited with ${code}`}</span>
          <span>
            {total > lines.length && `the last ${lines.length} of `}
            {count(total, 'line')}
          </span>
        </p>
        {total > 0 && <pre class="seen">{lines.map((line) => cut(line, 2000)).join('\n')}</pre>}
      </div>
    );
  });
  return <Section title="Output">{gone ? <p class="card soft">{gone}</p> : shown}</Section>;
}

function History({ items }: { items: HistoryItem[] }) {
  return items.length === 0 ? null : (
    <Section title="History" note={items.length === MOST_HISTORY && `the last ${MOST_HISTORY}`}>
      <ol class="card history">
        {items.toReversed().map(({ at, type, detail, entry }) => (
          <li>
            <strong>{type === 'triggered' ? 'Fired' : inWords(type)}</strong>
            <span class="soft">{detail !== entry?.title && cut(oneLine(detail), 200)}</span>
            <When at={at} />
          </li>
        ))}
      </ol>
    </Section>
  );
}

/** Shows what a watcher last read. A kind that answers at once stores no reading, and is checked now instead. */
async function lastRead(home: Home, { id, entry, problem, seen, view, owedTo }: Listed): Promise<Child> {
  const canAsk =
    view.watching && home.settings.problems.length === 0 && kindOf(entry)?.isImmediate?.(entry.config);
  const nearMiss = textOr(entry.last_near_miss, undefined);
  const error = hasEnded(entry) ? undefined : textOr(entry.last_error, undefined);
  const warnings = [
    problem && `It is invalid: ${problem}`,
    !canAsk && error && `Could not check: ${error}`,
    !canAsk && nearMiss && `Near miss: ${nearMiss}`,
    owedTo.length > 0 && `A message is still owed to ${owedTo.join(', ')}.`,
  ];
  if (hasEnded(entry) && !seen && !warnings.some(Boolean)) return null;
  return (
    <Section
      title={canAsk ? 'What it reads now' : 'What it last read'}
      note={!canAsk && <When at={entry.last_checked_at} />}
    >
      <div class="card stack">
        {canAsk ? (
          <Look report={await check(home, id)} />
        ) : seen ? (
          <Seen text={seen} />
        ) : (
          <p class="soft">Nothing yet.</p>
        )}
        <Warnings lines={warnings} />
      </div>
    </Section>
  );
}

function Maybes({ listed: { view } }: { listed: Listed }) {
  return view.maybes.length === 0 ? null : (
    <Section title="This may be it">
      <ul class="card rows">
        {view.maybes.toReversed().map(({ id, at, seen, why }) => (
          <li>
            <div class="what">
              <Seen text={seen} />
              <p class="facts">
                <When at={at} />
                <span>In doubt because {why}</span>
              </p>
            </div>
            <Button action="confirm" hidden={{ id }} about={cut(oneLine(seen), 100)}>
              That was it
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

async function pageOf(home: Home, listed: Listed, filled: Filled): Promise<Page> {
  const { id, entry, readings } = listed;
  const kind = kindOf(entry);
  const config = isObject(entry.config) ? entry.config : {};
  const limit = [config.below, config.above].find((value) => typeof value === 'number');
  const past = history(home, id, { last: MOST_HISTORY });
  const change = past.findLast(({ type }) => type === 'triggered');
  const title = titleFor(entry, id);
  const under = (
    <span class="facts">
      <StateBadge of={listed} />
      <span>{inWords(textOr(entry.kind, 'unknown'))}</span>
      <Outside url={kind?.link?.(config)} />
    </span>
  );
  const body = (
    <>
      <Heading title={title} under={under}>
        {!hasEnded(entry) && (
          <Button action="check" hidden={{ id }} class="lead">
            Check now
          </Button>
        )}
        <a class="button" href={address('edit', { id })}>
          Edit
        </a>
      </Heading>
      <div class="columns">
        <div>
          <Maybes listed={listed} />
          {await lastRead(home, listed)}
          {readings.length > 0 && (
            <Section title="Over time">
              <Chart readings={readings} until={timeIfValid(entry.last_checked_at)} limit={limit} />
            </Section>
          )}
          {change && (
            <Section title="The last change" note={<When at={change.at} />}>
              <div class="card">
                <Seen text={change.detail} />
              </div>
            </Section>
          )}
          {entry.kind === 'job' && <Output id={id} />}
          <History items={past} />
        </div>
        <div>
          <Section title="What it asks">
            <Question listed={listed} />
          </Section>
          {!(hasEnded(entry) && kind?.whyNotRenewable) && (
            <Section title={hasEnded(entry) ? 'Watch again' : 'Watch for longer'}>
              <Form action="renew" hidden={{ id }} filled={filled} class="card stack">
                <Controls inputs={renewalInputs(listed)} filled={filled} />
                <div class="buttons">
                  <button>Renew</button>
                </div>
              </Form>
            </Section>
          )}
          {!hasEnded(entry) && (
            <details class="card ending">
              <summary>Stop watching</summary>
              <p class="soft small">
                It ends with no message.{' '}
                {entry.kind === 'job' ? 'Its command is stopped.' : 'You can renew it later.'}
              </p>
              <Button action="cancel" hidden={{ id }} class="danger">
                Cancel this watcher
              </Button>
            </details>
          )}
        </div>
      </div>
    </>
  );
  return { title, section: 'watchers', body };
}

export const watcherPage: View = (home, query) =>
  pageOf(home, show(home, idIn(query)), { values: new URLSearchParams() });

export const checkNow: Action = async (home, form) => {
  const look = await check(home, idIn(form));
  return { to: watcherAddress(look.id), text: 'Checked, with nothing saved or sent.', look };
};

export const cancelWatcher: Action = async (home, form) => {
  const { id, cancelled, dropped } = await cancel(home, idIn(form));
  const warnings = dropped.map(({ subject, why }) => `Dropped, though it was ${why}: ${subject}`);
  return { to: watcherAddress(id), text: cancelled ? 'Cancelled.' : 'It had ended already.', warnings };
};

export const renewWatcher: Action = (home, form) => {
  const listed = show(home, idIn(form));
  const inputs = renewalInputs(listed);
  return actOrShowRefusal(
    form,
    inputs,
    (filled) => pageOf(home, listed, filled),
    async () => {
      const {
        entry,
        first_look: look,
        warnings,
      } = await renew(home, listed.id, changesIn(form, inputs) as Renewal);
      const until = dayText(Date.parse(entry.expires_at), home.settings.timezone);
      const before = hasEnded(listed.entry) ? undefined : timeIfValid(listed.entry.expires_at);
      const text =
        before !== undefined && Date.parse(entry.expires_at) < before
          ? `It now ends sooner: on ${until}, not ${dayText(before, home.settings.timezone)}.`
          : `Renewed until ${until}.`;
      return { to: watcherAddress(listed.id), text, look, warnings };
    },
  );
};
