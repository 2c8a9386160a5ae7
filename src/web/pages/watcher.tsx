import type { Child } from 'hono/jsx';
import { perform } from '../../actions/perform.js';
import { TypedInput } from '../../actions/typed-input.js';
import { LikelyMistake } from '../../actions/watchers/likely-mistake.js';
import type { ChangeReport } from '../../core/change.js';
import { MINUTE } from '../../core/duration.js';
import { field, required } from '../../core/fields.js';
import { hasEnded } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import type { Renewal } from '../../core/requests.js';
import { count, cut, oneLine } from '../../core/text.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import { isObject } from '../../core/values.js';
import { textOr, type Entry } from '../../core/watcher.js';
import { formatLocal, zoneName } from '../../core/zone.js';
import type { Home } from '../../home/home.js';
import { dateKeyOf } from '../../kinds/configs.js';
import { isJob } from '../../kinds/job.js';
import { factsOf, kindOf } from '../../kinds/table.js';
import { check } from '../../views/check.js';
import { diff } from '../../views/diff.js';
import { history } from '../../views/history.js';
import { show, type Listed } from '../../views/list.js';
import { Anyway, Button, Controls, Form, isInsisted } from '../forms/controls.js';
import { configKeyOf, inputFor, type Input } from '../forms/inputs.js';
import { blank, handleForm, type Filled } from '../forms/refusal.js';
import { storedInputs, zoneOfEntry, type StoredInput } from '../forms/stored.js';
import {
  editAddress,
  idIn,
  loopAddress,
  watcherAddress,
  type FormHandler,
  type Page,
  type View,
} from '../page.js';
import { Look, Seen, Warnings } from '../parts/answers.js';
import { ChangedLines, ChangeList } from '../parts/changes.js';
import { Chart } from '../parts/chart.js';
import { History } from '../parts/history.js';
import { Heading, Section } from '../parts/layout.js';
import { Output } from '../parts/output.js';
import { Outages } from '../parts/service.js';
import { Outlook, StateBadge, titleFor } from '../parts/state.js';
import { dayText, inWords, Outside, When } from '../parts/values.js';
import { useHome } from '../parts/visit.js';

function renewalInputs(entry: Entry, home: Home): Input[] {
  const zone = zoneOfEntry(entry, home);
  const inZone = zoneName(zone) === zoneName(home.settings.timezone) ? '' : `, as in ${zone}`;
  return [
    ...(dateKeyOf(kindOf(entry))
      ? [inputFor('date', 'New date', field.time(`Such as "friday 9am"${inZone}`))]
      : []),
    inputFor(
      'expires',
      'Expires',
      field.time('Such as 2w from now, or a date. Left empty, it gets as long again'),
    ),
  ];
}

const MOST_LINES = 20;
const MUTE_INPUTS = [
  inputFor(
    'until',
    'Mute until',
    required(field.time('Such as 2h. Checks go on, and what is still so then is sent')),
  ),
];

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

/** Shows what a watcher last read. A kind that answers at once stores no reading, and is checked now instead. */
async function lastRead(home: Home, listed: Listed, change: ChangeReport | undefined): Promise<Child> {
  const { id, entry, problem, view, owedTo, readAt, fix } = listed;
  const seen = entry.kind === 'job' ? undefined : listed.seen;
  const canAsk = view.watching && home.settings.problems.length === 0 && factsOf(entry).isImmediate;
  const nearMiss = textOr(entry.last_near_miss, undefined);
  const error = hasEnded(entry) ? undefined : textOr(entry.last_error, undefined);
  const warnings = [
    problem && `It is invalid: ${problem}`,
    !canAsk && error && `Could not check: ${error}. ${fix ?? ''}`,
    !canAsk && nearMiss && `Near miss: ${nearMiss}`,
    owedTo.length > 0 && `A message is still owed to ${owedTo.join(', ')}.`,
  ];
  if ((hasEnded(entry) || entry.kind === 'job') && !seen && !warnings.some(Boolean)) return null;
  return (
    <Section
      title={canAsk ? 'What it reads now' : 'What it last read'}
      note={!canAsk && <When at={readAt ?? listed.points.at(-1)?.at} />}
    >
      <div class="card stack">
        {canAsk ? (
          <Look report={await check(home, id)} watcher={id} />
        ) : change &&
          seen &&
          / changed\b/.test(seen) &&
          Math.abs(Date.parse(change.at) - (readAt ?? 0)) < MINUTE ? (
          <ChangedLines lines={change.lines.slice(0, MOST_LINES)} />
        ) : seen ? (
          <Seen text={seen} />
        ) : (
          <p class="soft">Nothing yet.</p>
        )}
        <Warnings lines={warnings} watcher={id} />
      </div>
    </Section>
  );
}

function Maybes({ listed: { view } }: { listed: Listed }) {
  return view.maybes.length === 0 ? null : (
    <Section title="This may be it">
      <ul class="card rows">
        {view.maybes.toReversed().map(({ id, at, seen, why }) => (
          <li class="row">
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
  const { id, entry, points, readings, readAt } = listed;
  const config = isObject(entry.config) ? entry.config : {};
  const limit = [config.below, config.above].find((value) => typeof value === 'number');
  const changes = config.changed ? diff(home, id, { all: true }) : [];
  const lastPoint = points.at(-1);
  const title = titleFor({ title: listed.name }, id);
  const under = (
    <span class="facts">
      <StateBadge of={listed} />
      <span>{inWords(textOr(entry.kind, 'unknown'))}</span>
      <Outlook of={listed} />
      <Outside url={factsOf(entry).link} />
    </span>
  );
  const body = (
    <>
      <Heading title={title} under={under}>
        {listed.view.watching && (
          <Button action="check" hidden={{ id }} class="lead" isHarmless>
            Check now
          </Button>
        )}
        <a class="button" href={editAddress(id)}>
          Edit
        </a>
      </Heading>
      <div class="columns">
        <div>
          <Maybes listed={listed} />
          {await lastRead(home, listed, changes.at(-1))}
          {lastPoint && (
            <Section title="Over time">
              <Chart
                points={points}
                unit={readings[0]?.unit ?? null}
                until={readAt ?? lastPoint.at}
                limit={limit}
              />
            </Section>
          )}
          {listed.service && <Outages service={listed.service} />}
          <ChangeList changes={changes} />
          {entry.kind === 'job' && <Output id={id} />}
          <History id={id} items={history(home, id)} />
        </div>
        <div>
          <Section title="What it asks">
            <Question listed={listed} />
          </Section>
          {!listed.problem && !(hasEnded(entry) && isJob(entry)) && (
            <Section title={hasEnded(entry) ? 'Watch again' : 'Watch for longer'}>
              <Form action="renew" hidden={{ id }} filled={filled} class="card stack">
                <Controls inputs={renewalInputs(entry, home)} filled={filled} />
                <div class="buttons">
                  <button>Renew</button>
                  <Anyway filled={filled}>End it sooner</Anyway>
                </div>
              </Form>
            </Section>
          )}
          {listed.view.watching && (
            <Section title="Planned work">
              <Form action="mute" hidden={{ id }} filled={filled} class="card stack">
                <Controls inputs={MUTE_INPUTS} filled={filled} />
                <div class="buttons">
                  <button>Mute</button>
                  {listed.mutedUntil && (
                    <button name="end" value="on" formnovalidate>
                      End the mute
                    </button>
                  )}
                </div>
              </Form>
            </Section>
          )}
          {!hasEnded(entry) && (
            <details class="card ending">
              <summary>Stop watching</summary>
              <p class="soft small">
                It ends with no message.{' '}
                {entry.kind === 'job' ? 'Its command is stopped.' : 'You can undo that, or renew it later.'}
              </p>
              <Button action="cancel" hidden={{ id }} about={title} class="danger">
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

export const watcherPage: View = (home, query) => pageOf(home, show(home, idIn(query)), blank());

export const checkNow: FormHandler = async (home, form) => {
  const look = await check(home, idIn(form));
  const isMended = look.answer !== 'could_not_check' && show(home, look.id).entry.last_error;
  if (isMended) await perform(home, 'mended', { name: look.id });
  return {
    to: watcherAddress(look.id),
    text: isMended ? 'It can be checked again. Nothing was sent.' : 'Checked, with nothing saved or sent.',
    look,
    watcher: look.id,
  };
};

export const cancelWatcher: FormHandler = async (home, form) => {
  const [{ id, entry, cancelled, dropped }] = await perform(home, 'cancel', { names: [idIn(form)] });
  const title = `“${titleFor(entry as Entry, id)}”`;
  return {
    to: form.has('row') ? undefined : watcherAddress(id),
    text: cancelled ? `Cancelled ${title}.` : `${title} had ended already.`,
    warnings: dropped.map(({ subject, why }) => `Dropped, though it was ${why}: ${subject}`),
    canUndo: cancelled && !isJob(entry as Entry),
  };
};

export const renewWatcher: FormHandler = (home, form) => {
  const listed = show(home, idIn(form));
  const { id } = listed;
  const day = (instant: Instant) => dayText(instant, home.settings.timezone);
  return handleForm(form, {
    inputs: renewalInputs(listed.entry, home),
    again: (filled) => pageOf(home, listed, filled),
    async act(changes) {
      const renewal = { ...(changes as Renewal), timezone: zoneName(zoneOfEntry(listed.entry, home)) };
      const before = hasEnded(listed.entry) ? 0 : (timeIfValid(listed.entry.expires_at) ?? 0);
      const wanted =
        renewal.expires && (await new TypedInput(home, renewal.timezone).expiry(renewal.expires));
      if (wanted && wanted < before && !isInsisted(form))
        throw new LikelyMistake(`That would end it sooner: on ${day(wanted)}, not ${day(before)}.`, {
          field: 'expires',
        });
      const { renewed } = await perform(home, 'renew', { ...renewal, names: [id] });
      const { entry, first_look: look, warnings } = renewed[0] as Stored;
      const text = `Watching until ${day(Date.parse(entry.expires_at))}.`;
      return { to: watcherAddress(id), text, look, warnings, watcher: id };
    },
  });
};

export const muteWatcher: FormHandler = async (home, form) => {
  const listed = show(home, idIn(form));
  const [names, to] = [[listed.id], watcherAddress(listed.id)];
  if (form.has('end')) {
    await perform(home, 'resume', { names });
    return { to, text: 'It is no longer muted. What was held goes at the next sweep.' };
  }
  return handleForm(form, {
    inputs: MUTE_INPUTS,
    again: (filled) => pageOf(home, listed, filled),
    async act() {
      const { muted_until: end } = await perform(home, 'mute', { names, until: form.get('until') ?? '' });
      return { to, text: `Muted until ${formatLocal(Date.parse(end), home.settings.timezone)}.` };
    },
  });
};

export const renewAllExpiring: FormHandler = async (home) => {
  const { renewed } = await perform(home, 'renew', {});
  const [first] = renewed;
  if (!first) return { text: 'No ongoing watcher ends soon any more.' };
  const until = dayText(Date.parse(first.entry.expires_at), home.settings.timezone);
  return {
    text: `Renewed ${count(renewed.length, 'watcher')} until ${until}.`,
    warnings: renewed.flatMap(({ warnings }) => warnings),
  };
};
