import { field, required } from '../core/fields.js';
import { aroundLinks } from '../messages/links.js';
import { packageVersion } from '../system/paths.js';
import { defineChannel } from './channel.js';
import { post, secretUrl } from './post.js';

const LIMIT = 2000;
const SUPPRESS_EMBEDS = 4;

const MARKDOWN = /[\\*_~`|<>[\]@]|(?<=^ *)[#-]/gm;

/**
 * Escapes Markdown outside links. Discord reads a link up to the next space, so a link with text right after
 * it is put in angle brackets, which keep the next backslash out of the link.
 */
const escaped = (text: string) =>
  aroundLinks(
    text,
    (words) => words.replace(MARKDOWN, '\\$&'),
    (link, next) => (next.trim() ? `<${link}>` : link),
  );

export const discord = defineChannel({
  fields: { url: required(field.secret("The webhook's URL")) },
  pace: 400,
  async open(config, home, table) {
    const url = await secretUrl(home, config.url, `${table}.url`);
    // Without `wait=true`, Discord reports no error for a message that it failed to save.
    url.searchParams.set('wait', 'true');
    // Discord asks every client for a User-Agent of this form.
    const headers = {
      'user-agent': `DiscordBot (https://watchers.invalid, ${packageVersion()})`,
    };
    return {
      send(rendered, _recipient, signal) {
        const content = escaped(rendered.within((draft) => escaped(draft).length <= LIMIT));
        const body = JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS });
        return post(home, { url, signal, body, headers }, (answer) => answer.retry_after);
      },
    };
  },
});
