import { SECOND } from '../core/duration.js';
import { field, required } from '../core/fields.js';
import { defineChannel } from './channel.js';
import { post, secretUrl } from './post.js';

const LIMIT = 3999;

/**
 * Escapes the only three characters that Slack requires. Every mention and link begins with `<`, so none can
 * be injected.
 */
const escaped = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export const slack = defineChannel({
  fields: { url: required(field.secret("The incoming webhook's URL")) },
  pace: SECOND,
  async open(config, home, table) {
    const url = await secretUrl(home, config.url, `${table}.url`);
    return {
      send(rendered, _recipient, signal) {
        const text = escaped(rendered.within((draft) => escaped(draft).length <= LIMIT));
        return post(home, {
          url,
          signal,
          body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }),
        });
      },
    };
  },
});
