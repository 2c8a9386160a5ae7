import { SECOND } from '../core/duration.js';
import { field, required, type Field } from '../core/fields.js';
import { isObject } from '../core/values.js';
import { aroundLinks } from '../messages/links.js';
import { defineChannel } from './channel.js';
import { post, secretUrl } from './post.js';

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

const chatId: Field<string | number> = {
  form: 'text',
  schema: { description: 'The chat to write to', type: ['string', 'integer'] },
};

export const telegram = defineChannel({
  fields: {
    token: required(field.secret("The bot's token")),
    chat_id: required(chatId),
    api_url: field.text('For a Bot API server of your own'),
  },
  pace: SECOND,
  async open(config, home, table) {
    const token = await home.secrets.reveal(config.token, `${table}.token`);
    const server = (config.api_url ?? 'https://api.telegram.org').replace(/\/+$/, '');
    const url = await secretUrl(home, `${server}/bot${token}/sendMessage`, `${table}.api_url with its token`);
    return {
      send(rendered, _recipient, signal) {
        const text = withoutMentions(rendered.within((draft) => withoutMentions(draft).length <= LIMIT));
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
