import { cut } from '../core/text.js';

const SHOWN_LINES = 8;
const SHOWN_WIDTH = 160;

/** Shortens a long line to the part around its first difference from `other`. */
function aroundDifference(line: string, other = ''): string {
  let same = 0;
  while (same < line.length && line[same] === other[same]) same++;
  return line.length <= SHOWN_WIDTH || same < SHOWN_WIDTH / 2
    ? cut(line, SHOWN_WIDTH)
    : `…${cut(line.slice(same - 40), SHOWN_WIDTH)}`;
}

/** Finds the lines that `others` lacks, or has fewer times. */
function surplus(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const times = left.get(line) ?? 0;
    left.set(line, times - 1);
    return times <= 0;
  });
}

/** Lists the removed and added lines for a message. The texts must differ. */
export function describeDifference(before: string, after: string): string {
  let [old, now] = [before, after].map((text) => (text === '' ? [] : text.split('\n'))) as [
    string[],
    string[],
  ];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  [old, now] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const [removed, added] = [surplus(old, now), surplus(now, old)];
  const show = (sign: string, lines: string[], others: string[]) => [
    ...lines.slice(0, SHOWN_LINES).map((line, index) => `${sign} ${aroundDifference(line, others[index])}`),
    ...(lines.length > SHOWN_LINES ? [`${sign} and ${lines.length - SHOWN_LINES} more lines`] : []),
  ];
  if (removed.length + added.length > 0)
    return ['as follows:', ...show('-', removed, added), ...show('+', added, removed)].join('\n');
  const [was, is] = [old.filter((line, at) => line !== now[at]), now.filter((line, at) => line !== old[at])];
  return ['in the order of its lines:', ...show('-', was, is), ...show('+', is, was)].join('\n');
}
