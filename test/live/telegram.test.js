import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { telegramServer } from '../support/telegram.js';
import { startLive } from './running.js';

test('a bot with a webhook is not called connected until the webhook is gone', async () => {
  const bot = await telegramServer();
  bot.hasWebhook = true;
  const live = await startLive(new TestHome(bot.config), 'channels.chat is not connected');
  expect(live.output.stderr).toContain('webhook is active');
  expect(live.output.stderr).not.toContain('channels.chat is connected');
  bot.hasWebhook = false;
  await live.logged('channels.chat is connected');
});
