import { sharedProject, type Message } from '../core/message.js';
import { cut, oneLine } from '../core/text.js';
import type { Instant } from '../core/time.js';

export type Fits = (text: string) => boolean;

/** What a person can do to a message without a terminal. */
export type Button = 'done' | 'snooze' | 'renew' | 'confirm' | 'ignore' | 'complete' | 'stop';

/** A message, and the way to shorten its text for a channel with a limit. */
export interface RenderedMessage {
  message: Message;
  /** The title for a channel that has a place for one. */
  title: string;
  /** The text's last line, which says how to act on the message from a terminal. */
  howToAct: string | undefined;
  /**
   * Shortens the text until it fits. A channel that has buttons or takes replies passes its own `howToAct`
   * line, or "" for none.
   */
  within(fits: Fits, howToAct?: string): string;
  /** Does what `within` does, for a channel that shows `title` apart. */
  underTitle(fits: Fits, howToAct?: string): string;
  priority: 'lowest' | 'usual' | 'highest';
  /** The server is to deliver the message after `delay` milliseconds, in the place of any other with this `sequence`. */
  later?: { sequence: string; delay: number };
  /** Where a tap on the message should lead. */
  url: string | undefined;
  /** The actions that make sense for the message. */
  actions: Button[];
  /**
   * The code that must come back for each action, and in a reply by mail. Only a channel that takes replies
   * gets codes.
   */
  codes?: Partial<Record<Button | 'reply', string>>;
  /**
   * The earlier message that a reminder or a confirmation follows, with the code that a reply to the earlier
   * message carries.
   */
  follows?: { id: string; batch?: string; code?: string };
}

/** The fields that messages of every type have. */
export type MessageHead = Pick<Message, 'id' | 'at' | 'possible_repeat'>;

/** What the renderer of one type makes of its events or problems. */
export interface Content extends Pick<
  Message,
  'type' | 'subject' | 'watchers' | 'loop' | 'reminder' | 'urgent' | 'outdated' | 'messages'
> {
  /**
   * The range of sizes for `body`, whose text must grow with the size. If even the least is too long for a
   * channel, the text's end is cut.
   */
  sizes: [least: number, most: number];
  body(size: number): string;
  howToAct?: string;
  actions?: Button[];
  answers?: RenderedMessage['follows'];
  isLowest?: true;
}

/** The person who reads a channel with `group`. */
export interface Person {
  /** The channel has buttons or takes replies, so no message needs a shell command for what those do. */
  canAnswer: boolean;
  zone: string;
  now: Instant;
}

/** A message as a person gets it. The body does not repeat the title. */
export type Personal = Pick<Content, 'sizes' | 'body' | 'howToAct' | 'actions'> & { title: string };

export const MOST_LISTED = 50;
export const REPEAT_LINE = 'This may be a repeat: an earlier attempt to send it was not confirmed.';
const LONGEST_TITLE = 200;

export const titleOf = ({ title }: { title: string }) => cut(oneLine(title), LONGEST_TITLE);
export const andTheRest = (rest: number) => (rest > 0 ? [`…and ${rest} more. See: watchers list --all`] : []);

/** The text for the largest size up to `most` that fits, if any does. */
function largestFitting(
  least: number,
  most: number,
  build: (size: number) => string,
  fits: Fits,
): string | undefined {
  if (fits(build(most))) return build(most);
  if (!fits(build(least))) return undefined;
  let [low, high] = [least, most];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (fits(build(middle))) low = middle;
    else high = middle;
  }
  return build(low);
}

/** Makes the message for programs of `content`. A channel for people shows `personal` in its place. */
export function render(
  { id, at, possible_repeat }: MessageHead,
  content: Content,
  personal?: Personal,
): RenderedMessage {
  const { type, subject, watchers, loop, reminder, urgent, outdated, messages } = content;
  const shown = personal ?? content;
  const { sizes, howToAct, actions = [] } = shown;
  const project = sharedProject(content);
  const title = titleOf({ title: personal?.title ?? subject });
  const finish = (text: string, last?: string) =>
    [text, project && `Project: ${titleOf({ title: project })}`, last, possible_repeat && REPEAT_LINE]
      .filter(Boolean)
      .join('\n');
  const fitter =
    (opening: string) =>
    (fits: Fits, last = howToAct) => {
      const body = (size: number) => [opening, shown.body(size)].filter(Boolean).join('\n');
      const shortest = body(sizes[0]);
      return (
        largestFitting(...sizes, (size) => finish(body(size), last), fits) ??
        largestFitting(0, shortest.length, (size) => finish(cut(shortest, size)), fits) ??
        ''
      );
    };
  return {
    message: {
      id,
      type,
      at,
      possible_repeat,
      subject: titleOf({ title: subject }),
      text: finish(content.body(content.sizes[1]), content.howToAct),
      watchers,
      ...(loop && { loop }),
      ...(reminder && { reminder }),
      ...(urgent && { urgent }),
      ...(outdated && { outdated }),
      ...(messages && { messages }),
      ...(project && { project }),
    },
    title,
    howToAct,
    actions,
    priority: urgent ? 'highest' : type === 'confirmation' || content.isLowest ? 'lowest' : 'usual',
    url: (watchers.every(({ url }) => url === watchers[0]?.url) && watchers[0]?.url) || undefined,
    follows: reminder ? { id: reminder.event } : content.answers,
    within: fitter(personal ? title : ''),
    underTitle: fitter(''),
  };
}
/** What a code is for. With `reply`, the first line of the mail says which action is meant. */
export type CodeUse = Button | 'reply';

export interface Code {
  message: string;
  /** Identifies the events in a notice of several, since each destination's notice may hold different events. */
  batch: string | undefined;
  use: CodeUse;
}
