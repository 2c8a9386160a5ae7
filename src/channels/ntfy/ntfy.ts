import { SECOND } from '../../core/duration.js';
import { cut } from '../../core/text.js';
import { formatClock } from '../../core/zone.js';
import { labelOf } from '../../messages/buttons.js';
import type { RenderedMessage } from '../../messages/rendered.js';
import { defineChannel } from '../channel.js';
import { post } from '../post.js';
import { laterOn } from './later.js';
import { collectTaps, holdTopics, OUR_TAG, SERVER_MEMORY } from './taps.js';
import { fields, messageTopic, replyTopic } from './topics.js';

/** Apple drops a push of over 4,096 bytes, and ntfy adds its own fields to the title, the text and the buttons. */
const REQUEST_BYTES = 2999;
/** A longer link would leave too little of the request for the text. */
const LONGEST_CLICK = 1000;
const PRIORITIES = { lowest: 1, usual: undefined, highest: 5 };
function buttons({ actions, codes, message }: RenderedMessage, url: string | undefined) {
  if (!url || !codes) return undefined;
  return actions.map((action) => ({
    action: 'http',
    label: labelOf(action, actions, message.reminder?.type ?? message.type),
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
  keepsRepliesFor: SERVER_MEMORY,
  async open(config, home, table) {
    const messages = await messageTopic(config, home, table);
    const { name: topic, server, headers } = messages;
    // If `replies` is misconfigured, the message goes without buttons. The fault is reported when the taps
    // are collected.
    const replies = config.replies ? await replyTopic(config, home, table).catch(() => undefined) : undefined;
    return {
      later: laterOn(messages, home, table),
      send(rendered, _recipient, signal) {
        const actions = buttons(rendered, replies?.address);
        const rest = {
          topic,
          tags: [OUR_TAG],
          title: cut(rendered.title, 80),
          priority: PRIORITIES[rendered.priority],
          click: rendered.url && rendered.url.length <= LONGEST_CLICK ? rendered.url : undefined,
          actions,
          sequence_id: rendered.later?.sequence,
          delay: rendered.later && `${Math.ceil(rendered.later.delay / SECOND)}s`,
        };
        // ntfy writes "triggered" in the place of an empty text, so a message that is only a title gets its time.
        const time = formatClock(Date.parse(rendered.message.at), home.settings.timezone);
        const bodyFor = (message: string) => JSON.stringify({ ...rest, message: message || time });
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
