import { field, required } from '../core/fields.js';
import { defineChannel } from './channel.js';
import { post, secretUrl } from './post.js';

async function signature(body: string, key: string): Promise<string> {
  const { createHmac } = await import('node:crypto');
  return `sha256=${createHmac('sha256', key).update(body).digest('hex')}`;
}

export const webhook = defineChannel({
  isForPrograms: true,
  fields: {
    url: required(field.secret('Where the message is posted, as JSON')),
    secret: field.secret('The key of the HMAC-SHA256 in X-Watchers-Signature'),
  },
  async open(config, home, table) {
    const url = await secretUrl(home, config.url, `${table}.url`);
    const key = config.secret && (await home.secrets.reveal(config.secret, `${table}.secret`));
    return {
      async send({ message }, _recipient, signal) {
        const body = JSON.stringify(message);
        const headers = {
          'idempotency-key': message.id,
          ...(key && { 'x-watchers-signature': await signature(body, key) }),
        };
        return post(home, { url, headers, body, signal });
      },
    };
  },
});
