import type { MessageWatcher, OpenProblem } from '../core/message.js';
import { count, oneLine } from '../core/text.js';
import { groupBy } from '../core/values.js';
import { forPerson } from './personal.js';
import {
  andTheRest,
  MOST_LISTED,
  render,
  titleOf,
  type Content,
  type MessageHead,
  type Person,
  type RenderedMessage,
} from './rendered.js';

function paragraphFor(group: readonly [OpenProblem, ...OpenProblem[]]): string {
  const [{ detail, fix }] = group;
  const shared = group.every((problem) => problem.detail === detail);
  const lines = group.flatMap(({ watcher, detail: own }) => {
    if (!watcher) return shared ? [] : [`- ${own}`];
    // A title that ends in "is down" would read as an outage.
    return [
      `- ${titleOf(watcher).replace(/ is down$/, '')} (${oneLine(watcher.id)})${shared ? '' : `: ${own}`}`,
    ];
  });
  return [...(shared ? [detail] : []), ...lines, `Fix: ${fix}`].map(oneLine).join('\n');
}

function subjectFor(problems: readonly OpenProblem[], watchers: number): string {
  const areAll = (sort: string) => problems.length > 0 && problems.every(({ category }) => category === sort);
  if (areAll('bounce')) return 'A mail of yours has not arrived';
  if (watchers === 0) return 'Your watchers need attention';
  return `${areAll('near_miss') ? 'Have a look at' : 'Could not check'} ${count(watchers, 'watcher')}`;
}

export function renderCouldNotCheck(
  head: MessageHead,
  problems: readonly OpenProblem[],
  person?: Person,
): RenderedMessage {
  const watchers = problems.flatMap(({ watcher, detail, category, fix }): MessageWatcher[] =>
    watcher ? [{ ...watcher, seen: detail, outcome: null, data: { cause: category, fix } }] : [],
  );
  const subject = subjectFor(problems, new Set(watchers.map(({ id }) => id)).size);
  // Problems that belong to no watcher come first, since they appear only in the text, whose end a channel may
  // cut off.
  const ordered = problems.toSorted((a, b) => Number(Boolean(a.watcher)) - Number(Boolean(b.watcher)));
  const content: Content = {
    type: 'could_not_check',
    subject,
    watchers,
    urgent: problems.find(({ urgent }) => urgent)?.urgent,
    sizes: [1, Math.min(ordered.length, MOST_LISTED)],
    body(size) {
      const groups = groupBy(ordered.slice(0, size), ({ category, fix }) => category + fix);
      return [
        `${subject}.`,
        ...[...groups.values()].map(paragraphFor),
        ...andTheRest(ordered.length - size),
      ].join('\n\n');
    },
  };
  return render(head, content, person && forPerson(content, person));
}
