import { webServer } from './servers.js';

export const BOT_TOKEN = '4711:AAH-s3cret-bot-t0ken';
export const CHAT = 1001;

/**
 * A Bot API server as its docs describe it: an offset forgets earlier updates, at most 100 come at a time, a request
 * may be held, and a second request ends the held one with 409.
 */
export async function telegramServer() {
  const bot = { sent: [], updates: [] };
  let [lastUpdate, lastMessage, held] = [500, 0, undefined];
  const ok = (result) => ({ body: JSON.stringify({ ok: true, result }) });
  const refusal = (status, description) => ({
    status,
    body: JSON.stringify({ ok: false, error_code: status, description }),
  });
  const site = await webServer(async ({ url, body }) => {
    const [, token, method] = /^\/bot(.*)\/(\w+)$/.exec(url);
    if (token !== BOT_TOKEN) return refusal(401, 'Unauthorized');
    const asked = JSON.parse(body);
    if (method === 'sendMessage') {
      bot.sent.push({ message_id: ++lastMessage, text: asked.text });
      return ok(bot.sent.at(-1));
    }
    if (bot.hasWebhook) return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
    held?.('conflict');
    bot.updates = bot.updates.filter(({ update_id: id }) => id >= (asked.offset ?? 0));
    const isHeld = bot.updates.length === 0 && asked.timeout > 0;
    if (isHeld && (await new Promise((resolve) => (held = resolve))) === 'conflict')
      return refusal(409, 'Conflict: terminated by other getUpdates request');
    return ok(bot.updates.slice(0, 100));
  });
  return Object.assign(bot, {
    url: site.url,
    config: `[channels.chat]\ntype = "telegram"\ntoken = "${BOT_TOKEN}"\nchat_id = ${CHAT}\nreplies = true\napi_url = "${site.url}"\n`,
    write(text, { from = CHAT, at = Date.now(), replyTo } = {}) {
      const chat = { id: from, type: 'private', first_name: from === CHAT ? 'Ada' : 'Mallory' };
      const message = {
        message_id: ++lastMessage,
        date: Math.floor(at / 1000),
        chat,
        text,
        reply_to_message: replyTo,
      };
      bot.updates.push({ update_id: ++lastUpdate, message });
      held?.();
      return message;
    },
    edit(message, text, at = Date.now()) {
      const edited = { ...message, text, edit_date: Math.floor(at / 1000) };
      bot.updates.push({ update_id: ++lastUpdate, edited_message: edited });
      held?.();
    },
    /** The first line of each message that was sent since the last look. */
    news: () => bot.sent.splice(0).map(({ text }) => text.split('\n')[0]),
  });
}
