import { Problem } from '../../core/errors.js';
import { field, required, type Secret, type Values } from '../../core/fields.js';
import type { Home } from '../../home/home.js';
import { secretUrl } from '../post.js';

export const fields = {
  url: required(field.secret('The server and topic, such as https://ntfy.sh/my-topic')),
  token: field.secret('An access token'),
  replies: field.secret('The URL of a second topic, to which the buttons of a message post'),
  ahead: field.flag(
    'Leave reminders and the alarm with the server, to come while this machine is off; default true',
  ),
};
export type Config = Values<typeof fields>;

export interface Topic {
  name: string;
  /** The server's root, with any login that the URL had. */
  server: URL;
  /** The topic's address without a login, as a button may carry it. */
  address: string;
  headers: Record<string, string>;
}

async function topicAt(home: Home, secret: Secret, setting: string): Promise<Topic> {
  const server = await secretUrl(home, secret, setting);
  const [, root, name] = /^(.*\/)([\w-]{1,64})\/?$/.exec(server.pathname) ?? [];
  if (!root || !name)
    throw new Problem(
      'secret',
      `${setting} does not end in a topic`,
      'Write it like https://ntfy.sh/my-topic, with letters, digits, - and _.',
    );
  server.pathname = root;
  return { name, server, address: server.origin + root + name, headers: {} };
}

export async function messageTopic(config: Config, home: Home, table: string): Promise<Topic> {
  const topic = await topicAt(home, config.url, `${table}.url`);
  const token = config.token && (await home.secrets.reveal(config.token, `${table}.token`));
  return token ? { ...topic, headers: { authorization: `Bearer ${token}` } } : topic;
}

export async function replyTopic(config: Config, home: Home, table: string): Promise<Topic> {
  const messages = await messageTopic(config, home, table);
  const replies = await topicAt(home, config.replies ?? '', `${table}.replies`);
  if (replies.address === messages.address)
    throw new Problem(
      'config',
      `${table}.replies is the topic that the messages go to`,
      'Give it a second topic that nobody can guess. Until then, messages have no buttons.',
    );
  // The message topic's login is also used to read the replies, but is never sent to another server.
  const { server } = replies;
  const usesAccount = server.origin === messages.server.origin && !server.password && !server.search;
  if (!usesAccount) return replies;
  return { ...replies, server: withPath(messages.server, server.pathname), headers: messages.headers };
}

export function withPath(url: URL, pathname: string): URL {
  return Object.assign(new URL(url), { pathname });
}
