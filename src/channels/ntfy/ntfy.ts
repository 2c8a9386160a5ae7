import { HOUR } from '../../core/duration.js';
import { cut } from '../../core/text.js';
import type { Button, RenderedMessage } from '../../messages/rendered.js';
import { defineChannel } from '../channel.js';
import { post } from '../post.js';
import { collectTaps, holdTopics, OUR_TAG } from './taps.js';
import { fields, messageTopic, replyTopic } from './topics.js';

/** Apple drops a push of over 4,096 bytes, and ntfy adds its own fields to the title, the text and the buttons. */
const REQUEST_BYTES = 2999;
/** A longer link would leave too little of the request for the text. */
const LONGEST_CLICK = 1000;
const PRIORITIES = { lowest: 1, usual: undefined, highest: 5 };
const LABELS: Record<Button, string> = {
  done: 'Done',
  snooze: 'Snooze',
  renew: 'Keep watching',
  confirm: 'That was it',
  ignore: 'Ignore this',
  complete: 'Complete',
};

function buttons({ actions, codes }: RenderedMessage, url: string | undefined) {
  if (!url || !codes) return undefined;
  return actions.map((action) => ({
    action: 'http',
    // Beside Complete, "Done" would seem to close the loop.
    label: action === 'done' && actions.includes('complete') ? 'Seen' : LABELS[action],
    url,
    method: 'POST',
    body: codes[action],
    clear: true,
  }));
}

export const ntfy = defineChannel({
  fields,
  collect: collectTaps,
  hold: holdTopics,
  keepsRepliesFor: 12 * HOUR,
  async open(config, home, table) {
    const { name: topic, server, headers } = await messageTopic(config, home, table);
    // If `replies` is misconfigured, the message goes without buttons. The fault is reported when the taps
    // are collected.
    const replies = config.replies ? await replyTopic(config, home, table).catch(() => undefined) : undefined;
    return {
      send(rendered, _recipient, signal) {
        const actions = buttons(rendered, replies?.address);
        const rest = {
          topic,
          tags: [OUR_TAG],
          title: cut(rendered.title, 80),
          priority: PRIORITIES[rendered.priority],
          click: rendered.url && rendered.url.length <= LONGEST_CLICK ? rendered.url : undefined,
          actions,
        };
        // ntfy writes "triggered" in the place of an empty text, so a message that is only a title goes as a text.
        const bodyFor = (message: string) =>
          JSON.stringify(
            message ? { ...rest, message } : { ...rest, title: undefined, message: rendered.title },
          );
        const text = rendered.underTitle(
          (draft) => Buffer.byteLength(bodyFor(draft)) <= REQUEST_BYTES,
          actions ? '' : rendered.howToAct,
        );
        // JSON goes to the server's root, with the topic in the body: a header could not carry a title with accents.
        return post(home, { url: server, signal, body: bodyFor(text), headers });
      },
    };
  },
});
