import { MINUTE, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { sleep, steadyNow } from '../../system/timers.js';
import type { Collected, Collecting, Holding, Reply, Typed } from '../channel.js';
import { parseCommand, REPLY_CODE } from '../reply-words.js';
import { getUpdates, type Config, type Update } from './bot.js';

// Telegram forgets an update once a later offset is asked for, so an offset is asked for only after it has been saved.

const PAGE = 100;
const MOST_PAGES = 20;
const HELD_SECONDS = 50;
const MOST_CONFLICTS = 3;
/** Telegram delays a repeated conflict by three seconds, for us and for a second reader, so only a longer hold was undisturbed. */
const UNDISTURBED = 8 * SECOND;

/** After a quiet week, Telegram numbers its updates anew, so no offset is kept once nothing is waiting. */
type Cursor = { bot: string; offset: number } | undefined;

async function botOf(config: Config, { home, table }: Pick<Holding, 'home' | 'table'>): Promise<string> {
  return digest((await home.secrets.reveal(config.token, `${table}.token`)).split(':')[0] ?? '');
}

const offsetIn = (cursor: unknown, bot: string) =>
  (cursor as Cursor)?.bot === bot ? (cursor as Cursor)?.offset : undefined;

export async function collectUpdates(config: Config, collecting: Collecting): Promise<Collected> {
  if (!/^\d+$/.test(String(config.chat_id)))
    throw new Problem(
      'config',
      `${collecting.table}.chat_id is not a private chat`,
      'Others could write there. Give your own chat, or remove replies.',
    );
  const bot = await botOf(config, collecting);
  let offset = offsetIn(collecting.cursor, bot);
  let ours: NonNullable<Update['message']>[] = [];
  // Anybody can write to a bot. A page that holds only strangers' messages may be forgotten at once.
  for (let page = 0; page < MOST_PAGES && ours.length === 0; page++) {
    const updates = await getUpdates(config, collecting, { offset });
    const last = updates.at(-1);
    offset = last && last.update_id + 1;
    ours = updates.flatMap(({ edited_message: edited, message = edited }) =>
      message?.chat.type === 'private' && String(message.chat.id) === String(config.chat_id) ? message : [],
    );
    if (updates.length < PAGE) break;
  }
  const collected = { replies: [] as Reply[], typed: [] as Typed[] };
  for (const {
    message_id: id,
    date,
    edit_date: editDate,
    text = '',
    reply_to_message: answered,
    forward_origin: isForwarded,
  } of ours) {
    // Watched text comes before the code's line, and may quote an older code.
    const code = answered?.text?.match(REPLY_CODE)?.findLast((each) => collecting.isOurs(each));
    if (code && !/^\/?(remind|today|list|move|undo|help|stop +\S+)\b/i.test(text))
      collected.replies.push({ id: `${bot} ${id} ${editDate ?? date}`, code, ...parseCommand(text) });
    else
      collected.typed.push({
        id: `${bot} ${id} ${date}`,
        text: isForwarded ? '' : text,
        at: date * SECOND,
        editedAt: editDate && editDate * SECOND,
        wantsHint: true,
      });
  }
  const cursor = offset === undefined ? undefined : { bot, offset };
  return { ...collected, cursor: collecting.isPeek ? collecting.cursor : cursor };
}

/** Waits for updates by long polling, and leaves them to be collected. */
export async function holdUpdates(config: Config, holding: Holding): Promise<void> {
  const bot = await botOf(config, holding);
  const saved = () => offsetIn(holding.cursor(), bot);
  for (let conflicts = 0, timeout = 0; !holding.signal.aborted; timeout = HELD_SECONDS) {
    const offset = saved();
    const signal = AbortSignal.any([holding.signal, AbortSignal.timeout(2 * HELD_SECONDS * SECOND)]);
    const start = steadyNow();
    const updates = await getUpdates(config, { ...holding, signal }, { offset, timeout }).catch(
      (error: unknown) => {
        // Our own collecting can end only a held request with a conflict, and does not do so several times in a row.
        const mayBeOurs = error instanceof Problem && error.category === 'conflict' && timeout > 0;
        if (!mayBeOurs || ++conflicts > MOST_CONFLICTS) throw error;
        return [];
      },
    );
    if (updates.length > 0 || steadyNow() - start > UNDISTURBED) conflicts = 0;
    if (updates.length > 0 || timeout === 0) holding.onNews();
    await sleep(updates.length > 0 ? 0 : SECOND / 2);
    const end = steadyNow() + MINUTE;
    while (updates.length > 0 && saved() === offset && steadyNow() < end && !holding.signal.aborted)
      await sleep(100);
  }
}
