import { Problem } from '../../core/errors.js';
import { field, required, type Field, type Values } from '../../core/fields.js';
import { isObject, parsed } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import type { Holding } from '../channel.js';
import { secretUrl } from '../post.js';

const chatId: Field<string | number> = {
  form: 'text',
  schema: { description: 'The chat to write to', type: ['string', 'integer'] },
};

export const fields = {
  token: required(field.secret("The bot's token")),
  chat_id: required(chatId),
  replies: field.flag('Take replies and reminders from that chat, which must be a private one'),
  api_url: field.text('For a Bot API server of your own'),
};
export type Config = Values<typeof fields>;
export type Bot = Pick<Config, 'token' | 'api_url'>;

export async function methodUrl(bot: Bot, home: Home, table: string, method: string): Promise<URL> {
  const token = await home.secrets.reveal(bot.token, `${table}.token`);
  const server = (bot.api_url ?? 'https://api.telegram.org').replace(/\/+$/, '');
  const url = await secretUrl(home, `${server}/bot${token}/`, `${table}.api_url with its token`);
  return Object.assign(new URL(url), { pathname: url.pathname + method });
}

/** The parts of the Bot API's Update that are read. */
export interface Update {
  update_id: number;
  message?: {
    message_id: number;
    date: number;
    edit_date?: number;
    chat: { id: number; type: string; first_name?: string };
    text?: string;
    forward_origin?: unknown;
    reply_to_message?: { text?: string };
  };
  edited_message?: Update['message'];
}

/** Asks for updates. An `offset` makes Telegram forget all earlier ones, and `timeout` is how many seconds it may wait for one. */
export async function getUpdates(
  bot: Bot,
  { home, table, signal }: Pick<Holding, 'home' | 'table' | 'signal'>,
  asked: { offset?: number; timeout?: number },
): Promise<Update[]> {
  const url = await methodUrl(bot, home, table, 'getUpdates');
  const body = JSON.stringify({ ...asked, allowed_updates: ['message', 'edited_message'] });
  const response = await home.world.request({
    url,
    signal,
    body,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
  });
  const { ok, result, description } = parsed(String(await response.bytes()));
  if (ok === true && Array.isArray(result)) return result.filter(isObject) as unknown as Update[];
  const detail = `${url.host} answered ${response.status}${typeof description === 'string' ? `: ${description}` : ''}`;
  throw response.status === 409
    ? new Problem(
        'conflict',
        detail,
        'Only one program can read a bot, and none while it has a webhook. Give watchers a bot of its own.',
      )
    : new Problem('replies', detail, `The next sweep tries again. If it lasts, check ${table}.token.`);
}
