import type { WatcherEvent } from '../core/message.js';
import { plain } from '../core/text.js';
import type { Content } from './rendered.js';

/** Renders a digest, a confirmation or a list, whose text was written when its event was raised. */
export function lines({ type, subject = '', watchers, advice = [], answers }: WatcherEvent): Content {
  const rest = (size: number) => (size < advice.length ? ['…and more. See: watchers today'] : []);
  return {
    type,
    subject,
    watchers,
    answers,
    sizes: [Math.min(1, advice.length), advice.length],
    body: (size) => [...advice.slice(0, size).map(plain), ...rest(size)].join('\n'),
  };
}
