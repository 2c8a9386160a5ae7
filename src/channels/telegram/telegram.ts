import { DAY, SECOND } from '../../core/duration.js';
import { isObject } from '../../core/values.js';
import { aroundLinks } from '../../messages/links.js';
import { defineChannel } from '../channel.js';
import { post } from '../post.js';
import { howToReply } from '../reply-words.js';
import { fields, methodUrl } from './bot.js';
import { collectUpdates, holdUpdates } from './updates.js';

const LIMIT = 4096;

/** Matches the URLs that Telegram treats as links, in which "@name" is no mention. The host must have a dot. */
const TAKEN_AS_LINK = /^https?:\/\/(?:(?:[\p{L}\d-]+\.)+\p{L}{2,}|\d+(?:\.\d+){3})(?::\d+)?[/?#]/iu;

/** Puts an invisible word joiner after "@", because Telegram makes a mention of "@name" even in plain text. */
const withoutMentions = (text: string) =>
  aroundLinks(
    text,
    (words) => words.replace(/(?<!\w)@(?=\w)/g, '@\u2060'),
    (link) => (TAKEN_AS_LINK.test(link) ? link : undefined),
  );

export const telegram = defineChannel({
  fields,
  pace: SECOND,
  collect: collectUpdates,
  hold: holdUpdates,
  keepsRepliesFor: DAY,
  async open(config, home, table) {
    const url = await methodUrl(config, home, table, 'sendMessage');
    return {
      send(rendered, _recipient, signal) {
        const code = rendered.codes?.reply;
        const closing = code === undefined ? rendered.howToAct : howToReply(rendered, code).join('\n');
        const text = withoutMentions(
          rendered.within((draft) => withoutMentions(draft).length <= LIMIT, closing),
        );
        const body = JSON.stringify({
          chat_id: config.chat_id,
          text,
          link_preview_options: { is_disabled: true },
        });
        return post(
          home,
          { url, signal, body },
          ({ parameters }) => isObject(parameters) && parameters.retry_after,
        );
      },
    };
  },
});
