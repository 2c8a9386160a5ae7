import { hasEnded } from '../../core/phase.js';
import { count, cut, oneLine } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { own } from '../../core/values.js';
import { textOr } from '../../core/watcher.js';
import { projectOf } from '../../home/project.js';
import { expiringSoon, fitsSearch, list, sortedByNextDue, type Listed } from '../../views/list.js';
import { listLoops } from '../../views/loops.js';
import { address, loopAddress, watcherAddress, type View } from '../page.js';
import { Expiring } from '../parts/expiring.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { paged } from '../parts/paging.js';
import { Strip } from '../parts/service.js';
import { lastNumber, Outlook, StateBadge, titleFor } from '../parts/state.js';
import { inWords, When } from '../parts/values.js';
import { useHome } from '../parts/visit.js';

/** The list's filters, each with the states that it shows. `all` shows every state. */
const FILTERS: Record<string, { label: string; states?: Listed['view']['state'][] }> = {
  active: {
    label: 'Active',
    states: ['active', 'maybe', 'late', 'holding', 'still_true', 'failing', 'invalid'],
  },
  failing: { label: 'Failing', states: ['failing', 'invalid'] },
  late: { label: 'Late', states: ['late'] },
  triggered: { label: 'Fired', states: ['triggered'] },
  expired: { label: 'Expired', states: ['expired'] },
  cancelled: { label: 'Cancelled', states: ['cancelled'] },
  all: { label: 'All' },
};

function Next({ listed: { view } }: { listed: Listed }) {
  const [firesAt, lateAt, nextLook] = [view.fires_at, view.expected_by, view.next_check_at].map(timeIfValid);
  const now = useHome().world.now();
  if (nextLook === undefined) return null;
  if (firesAt !== undefined && firesAt > now)
    return (
      <>
        fires <When at={firesAt} />
      </>
    );
  if (lateAt !== undefined)
    return (
      <>
        expected <When at={lateAt} />
      </>
    );
  return nextLook > now ? (
    <>
      check <When at={nextLook} />
    </>
  ) : (
    <>at the next sweep</>
  );
}

function Row({ listed }: { listed: Listed }) {
  const { id, entry, problem, seen } = listed;
  const error = hasEnded(entry) ? undefined : (problem ?? textOr(entry.last_error, undefined));
  const detail =
    error ?? lastNumber(listed) ?? seen?.replace(/; its output ends:.*/s, '') ?? textOr(entry.escalate, '');
  return (
    <li class="row">
      <div class="what">
        <a class="title" href={watcherAddress(id)}>
          {titleFor({ title: listed.name }, id)}
        </a>{' '}
        {projectOf(entry) && <span class="tag">{projectOf(entry)}</span>}
        <p class="facts">
          <span>{inWords(textOr(entry.kind, 'unknown'))}</span>
          {detail && <span>{cut(oneLine(detail), 100)}</span>}
          <Outlook of={listed} />
          {listed.service && <Strip service={listed.service} />}
        </p>
      </div>
      <div class="side">
        <span class="soft small">
          <Next listed={listed} />
        </span>
        <StateBadge of={listed} />
      </div>
    </li>
  );
}

function Select({
  name,
  label,
  options,
  chosen,
}: {
  name: string;
  label: string;
  options: string[][];
  chosen: string;
}) {
  return (
    <div class="field">
      <label for={name}>{label}</label>
      <select id={name} name={name}>
        {options.map(([value, text]) => (
          <option value={value} selected={value === chosen}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export const watchersPage: View = (home, query) => {
  const [words, state, project] = [
    query.get('q') ?? '',
    query.get('state') ?? 'active',
    query.get('project') ?? '',
  ];
  const all = list(home, { all: true });
  const matching = words ? list(home, { all: true, words }) : all;
  const found = matching.filter(({ entry }) => !project || projectOf(entry) === project);
  const inState = (name: string) =>
    found.filter(
      ({ view }) =>
        own(FILTERS, name)?.states?.some((state) => [view.state, ...view.states].includes(state)) ?? true,
    );
  // A search that fits nothing in the chosen state shows what it fits in the others.
  const isWidened = words !== '' && inState(state).length === 0;
  const fitting = sortedByNextDue(isWidened ? found : inState(state));
  const elsewhere = words ? matching.length - fitting.length : 0;
  const loops = words
    ? listLoops(home, { all: true }).filter(({ title, owner }) => fitsSearch([title, owner], words))
    : [];
  const isWell = (each: Listed) => Number(!['invalid', 'failing', 'maybe', 'late'].includes(each.view.state));
  const { shown, links } = paged(
    fitting.toSorted((a, b) => isWell(a) - isWell(b)),
    'watchers',
    query,
  );
  const expiring = expiringSoon(home);
  const projects = [...new Set(all.flatMap(({ entry }) => projectOf(entry) ?? []))].toSorted();
  const states = Object.entries(FILTERS).map(([name, { label }]) => [
    name,
    `${label} (${inState(name).length})`,
  ]);
  const body =
    all.length === 0 ? (
      <>
        <Heading title="Watchers" />
        <Empty title="There are no watchers yet.">
          <a href="add">Add the first</a>, and see what it reads before you save it.
        </Empty>
      </>
    ) : (
      <>
        <Heading title="Watchers" under={`${fitting.length} of ${count(all.length, 'watcher')}`} />
        {expiring.length > 0 && (
          <Section title="Soon">
            <div class="card rows before">
              <Expiring slots={expiring} />
            </div>
          </Section>
        )}
        <form class="filters" action="watchers" role="search">
          <div class="field wide">
            <label for="q">Search</label>
            <input id="q" name="q" type="search" value={words} />
          </div>
          <Select name="state" label="State" options={states} chosen={state} />
          {projects.length > 0 && (
            <Select
              name="project"
              label="Project"
              options={[['', 'Any'], ...projects.map((name) => [name, name])]}
              chosen={project}
            />
          )}
          <button>Show</button>
        </form>
        {isWidened && fitting.length > 0 && <p class="intro">None in that state fits, but these do.</p>}
        {shown.length === 0 ? (
          <Empty title="No watcher fits.">
            <a href="watchers?state=all">Show all of them</a>
          </Empty>
        ) : (
          <ul class="card rows">
            {shown.map((listed) => (
              <Row listed={listed} />
            ))}
          </ul>
        )}
        {links}
        {elsewhere > 0 && (
          <p class="apart">
            <a href={address('watchers', { q: words, state: 'all' })}>
              {elsewhere} more in another state or project
            </a>
          </p>
        )}
        {loops.length > 0 && (
          <p class="facts apart">
            In the ledger:
            {loops.map(({ id, title }) => (
              <a href={loopAddress(id)}>{cut(oneLine(title), 100)}</a>
            ))}
          </p>
        )}
      </>
    );
  return { title: 'Watchers', section: 'watchers', body };
};
