import { renderUnicodeCompact } from 'uqr';
import { getUpdates, type Bot } from '../../channels/telegram/bot.js';
import { MINUTE } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { randomId } from '../../core/ids.js';
import { quoted } from '../../core/text.js';
import { awaitAnswers, notifyTest, type TestResult } from '../../setup/notify-test.js';
import { saveProposal, trialHome, unusedName, type Proposal } from '../../setup/proposal.js';
import type { Home } from '../../home/home.js';
import { parseWebUrl } from '../../system/http.js';
import { steadyNow } from '../../system/timers.js';
import { ask, say } from './ask.js';

const TIME_TO_ANSWER = 3 * MINUTE;

/** The code is drawn in its own colours, since a phone cannot read one that a light terminal has turned negative. */
const qrCode = (text: string) =>
  renderUnicodeCompact(text, { border: 4 })
    .split('\n')
    .map((line) => `   \u001b[38;5;231;48;5;16m${line}\u001b[0m\n`)
    .join('');

function requireSent(results: readonly TestResult[]): void {
  const error = results.find((result) => !result.sent)?.error;
  if (error) throw new UserError(`The test message was not sent: ${error}`);
}

async function ntfyProposal(home: Home): Promise<Proposal> {
  const whyWrong = (text: string) => (parseWebUrl(text) ? undefined : 'Start it with https://');
  const server = (await ask.text('Which ntfy server?', { fallback: 'https://ntfy.sh', whyWrong })).replace(
    /\/+$/,
    '',
  );
  const [topic, replies] = [randomId('watchers', 20), randomId('taps', 24)];
  const { host, pathname, protocol } = new URL(`${server}/${topic}`);
  say.info(
    `Install the ntfy app on your phone, and subscribe to this topic. Keep it to yourself: whoever knows it can read your messages.\n\n  ${topic}\n\nOn Android, you can scan this instead:`,
  );
  await home.world.print(qrCode(`ntfy://${host}${pathname}${protocol === 'http:' ? '?secure=false' : ''}`));
  const proposal: Proposal = {
    section: 'channels',
    name: unusedName('phone', home.settings.channels),
    values: { type: 'ntfy', url: `${server}/${topic}`, replies: `${server}/${replies}` },
  };
  if (!(await ask.yes('Have you subscribed?'))) throw new UserError('The topic is not kept without a test.');
  const trial = trialHome(home, proposal);
  for (;;) {
    const results = await awaitAnswers(trial, proposal.name, TIME_TO_ANSWER, (sent) => {
      requireSent(sent);
      say.info(
        'A test message is on its way. Tap its Done button. On an iPhone, hold the notification to see the button.',
      );
    });
    if (results.some(({ received }) => received)) return proposal;
    const choices = {
      again: 'Send another test',
      keep: 'The message arrived, so keep the channel',
      drop: 'Give up',
    };
    const choice = await ask.one('No tap came back. What now?', choices);
    if (choice === 'keep') return proposal;
    if (choice === 'drop') throw new UserError('No tap came back.');
  }
}

async function firstChat(bot: Bot, home: Home): Promise<number> {
  const table = 'The bot';
  let offset: number | undefined;
  home.secrets.forget();
  for (const end = steadyNow() + TIME_TO_ANSWER; steadyNow() < end;) {
    const asking = { home, table, signal: AbortSignal.timeout(MINUTE) };
    for (const { update_id: id, message } of await getUpdates(bot, asking, { offset, timeout: 20 })) {
      offset = id + 1;
      if (message?.chat.type !== 'private') continue;
      // Anybody can write to a bot, so the user says whose message this is.
      if (
        !(await ask.yes(
          `${quoted(message.chat.first_name ?? 'Somebody').slice(0, 40)} wrote to the bot. Is that you?`,
        ))
      )
        continue;
      await getUpdates(bot, { ...asking, signal: AbortSignal.timeout(MINUTE) }, { offset });
      return message.chat.id;
    }
  }
  throw new UserError('No message came to the bot.');
}

async function telegramProposal(home: Home, apiUrl: string | undefined): Promise<Proposal> {
  say.info('In Telegram, write /newbot to @BotFather. It answers with a token.');
  const token = await ask.secret("The bot's token");
  say.info('Now open your new bot in Telegram, and send it any message.');
  const chat = await firstChat({ token, api_url: apiUrl }, home);
  const proposal: Proposal = {
    section: 'channels',
    name: unusedName('chat', home.settings.channels),
    values: { type: 'telegram', chat_id: chat, replies: true, api_url: apiUrl },
    secrets: { token },
  };
  requireSent(await notifyTest(trialHome(home, proposal), proposal.name));
  return proposal;
}

export async function channelStep(home: Home, telegramApi: string | undefined): Promise<void> {
  const { channels, sweep } = home.settings;
  if (
    channels.size > 0 &&
    !(await ask.yes(`Messages go to ${[...channels.keys()].join(', ')}. Add another channel?`, false))
  )
    return;
  const type = await ask.one('Where should messages go?', {
    ntfy: 'To my phone, by the ntfy app (free, and needs no account)',
    telegram: 'To Telegram',
    skip: 'Skip: I will put email, Slack or another channel in config.toml',
  });
  if (type === 'skip') return;
  const proposal = await (type === 'ntfy' ? ntfyProposal(home) : telegramProposal(home, telegramApi));
  await saveProposal(home, proposal);
  say.good(`That works. It is saved as the channel ${proposal.name}.`);
  if (sweep.notify)
    say.bad(`To make it a default channel, add "${proposal.name}" to notify under [sweep] in config.toml.`);
}
