import { perform } from '../../actions/perform.js';
import { noiseFrom } from '../../content/changes/lines.js';
import type { ChangeReport } from '../../core/change.js';
import { UserError } from '../../core/errors.js';
import { count, cut } from '../../core/text.js';
import { factsOf } from '../../kinds/table.js';
import { diff } from '../../views/diff.js';
import { history } from '../../views/history.js';
import { show } from '../../views/list.js';
import { Button } from '../forms/controls.js';
import { changeAddress, idIn, watcherAddress, type FormHandler, type View } from '../page.js';
import { ChangedLines } from '../parts/changes.js';
import { Heading } from '../parts/layout.js';
import { paged } from '../parts/paging.js';
import { Outlook, titleFor } from '../parts/state.js';
import { Outside, When } from '../parts/values.js';

const MOST_LINES = 200;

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
  const noise = (entry.config?.noise ?? []) as string[];
  const isIgnored = main.flatMap(noiseFrom).every((line) => noise.includes(line));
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
        <div class="buttons apart">
          <Button action="ignore" hidden={{ id: told }}>
            Ignore this
          </Button>
          <p class="soft small">These lines no longer count, and the watcher goes on.</p>
        </div>
      )}
    </>
  );
  return { title: `A change of ${titleFor(entry, id)}`, section: 'watchers', body };
};

export const ignoreChange: FormHandler = async (home, form) => {
  const { entry, learnt, warnings } = await perform(home, 'ignore', { name: idIn(form) });
  const asRead = (line: string) => `“${cut(line.replace(/^.*⏎ /, '').replaceAll('#', '(any number)'), 80)}”`;
  const more = learnt.length > 3 ? ` and ${count(learnt.length - 3, 'more line')}` : '';
  const goesOn = entry.status === 'active' ? 'It is still watched.' : 'It is no longer watched.';
  const said =
    learnt.length > 0
      ? `Ignored from now on: ${learnt.slice(0, 3).map(asRead).join(', ')}${more}.`
      : 'That was ignored already.';
  return { text: `${said} ${goesOn}`, warnings, watcher: entry.id };
};
