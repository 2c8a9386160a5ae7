import { perform } from '../../actions/perform.js';
import type { ChangeReport } from '../../core/change.js';
import { UserError } from '../../core/errors.js';
import { count, cut } from '../../core/text.js';
import { factsOf } from '../../kinds/table.js';
import { diff } from '../../views/diff.js';
import { history } from '../../views/history.js';
import { show } from '../../views/list.js';
import { Form } from '../forms/controls.js';
import { typedIn } from '../forms/inputs.js';
import { changeAddress, idIn, watcherAddress, type FormHandler, type View } from '../page.js';
import { ChangedLines } from '../parts/changes.js';
import { Heading } from '../parts/layout.js';
import { paged } from '../parts/paging.js';
import { Outlook, titleFor } from '../parts/state.js';
import { Outside, When } from '../parts/values.js';

const MOST_LINES = 200;
const MOST_TICKS = 20;

function Step({
  to,
  watcher,
  children,
}: {
  to: ChangeReport | undefined;
  watcher: string;
  children: string;
}) {
  return to ? (
    <a class="button" href={changeAddress(watcher, to.id)}>
      {children}
    </a>
  ) : null;
}

export const changePage: View = (home, query) => {
  const listed = show(home, idIn(query));
  const { id, entry } = listed;
  const changes = diff(home, id, { all: true });
  const wanted = query.get('change') ?? changes.at(-1)?.id;
  const index = changes.findIndex((each) => each.id === wanted);
  const change = changes[index];
  if (!change) throw new UserError(`That change is not kept. Only the last 50 are.`);
  // From a change that counted, the steps pass over minor changes, which the watcher's page lists.
  const isPeer = ({ minor }: ChangeReport) => change.minor || !minor;
  const told = history(home, id).find(
    ({ type, data }) => type === 'triggered' && data?.change === change.id,
  )?.event;
  const [main, minor] = [false, true].map((isMinor) =>
    change.lines.filter((line) => (line.minor && !change.minor) === isMinor),
  ) as [ChangeReport['lines'], ChangeReport['lines']];
  const isIgnored = main.every(({ ignored }) => ignored);
  const hasChoice = main.length > 1 && main.length <= MOST_TICKS;
  const { shown, links } = paged(main, 'change', query, { size: MOST_LINES });
  const under = (
    <span class="facts">
      <When at={change.at} full />
      {change.minor && <span>minor, so it was not told</span>}
      {told && isIgnored && <span>ignored from now on</span>}
      <a href={watcherAddress(id)}>The watcher</a>
      <Outlook of={listed} />
      <Outside url={factsOf(entry).link} />
    </span>
  );
  const body = (
    <>
      <Heading title={titleFor(entry, id)} under={under}>
        <Step to={changes.slice(0, index).findLast(isPeer)} watcher={id}>
          Earlier
        </Step>
        <Step to={changes.slice(index + 1).find(isPeer)} watcher={id}>
          Later
        </Step>
      </Heading>
      <div class="card stack">
        <ChangedLines lines={shown} />
        {links}
        {minor.length > 0 && (
          <details>
            <summary>{count(minor.length, 'minor line')}</summary>
            <ChangedLines lines={minor} />
          </details>
        )}
      </div>
      {told && !isIgnored && (
        <Form
          action="ignore"
          hidden={{ id: told, chooses: hasChoice ? 'on' : undefined }}
          class="stack apart"
        >
          {hasChoice &&
            main.map(({ before, after }, line) => (
              <label class="tick">
                <input type="checkbox" name={`line${line}`} checked /> {cut(after ?? before ?? '', 100)}
              </label>
            ))}
          <div class="buttons">
            <button>Ignore this</button>
            <p class="soft small">
              If you do, {hasChoice ? 'the ticked lines' : 'these lines'} will no longer count in their place,
              whatever number or date they have, and the watcher goes on.
            </p>
          </div>
        </Form>
      )}
    </>
  );
  return { title: `A change of ${titleFor(entry, id)}`, section: 'watchers', body };
};

export const ignoreChange: FormHandler = async (home, form) => {
  const lines = form.has('chooses')
    ? [...Array(MOST_TICKS).keys()].filter((line) => form.has(`line${line}`))
    : undefined;
  const { entry, learnt, offers, warnings } = await perform(home, 'ignore', { name: idIn(form), lines });
  const asRead = (line: string) =>
    `“${cut(
      line
        .replace(/^.*⏎ /, '')
        .replaceAll('#', '(any number)')
        .replace(/\{(date|id|text)\}/g, '(any $1)'),
      80,
    )}”`;
  const more = learnt.length > 3 ? ` and ${count(learnt.length - 3, 'more line')}` : '';
  const goesOn = entry.status === 'active' ? 'It is still watched.' : 'It is no longer watched.';
  const said =
    learnt.length > 0
      ? `Ignored from now on: ${learnt.slice(0, 3).map(asRead).join(', ')}${more}.`
      : warnings.length > 0
        ? 'Nothing was learnt.'
        : 'That was ignored already.';
  return { text: `${said} ${goesOn}`, warnings, watcher: entry.id, offers };
};

export const leaveOutWords: FormHandler = async (home, form) => {
  const { id, entry } = show(home, idIn(form));
  const words = typedIn(form, 'words')
    .split('\n')
    .map((each) => each.trim());
  await perform(home, 'edit', {
    name: id,
    changes: { config: { ignore: [...new Set([...((entry.config.ignore ?? []) as string[]), ...words])] } },
  });
  return {
    text: `Every line with ${words.map((each) => `“${each}”`).join(' or ')} is left out from now on.`,
    watcher: id,
  };
};
