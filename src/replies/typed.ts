import type { Typed } from '../channels/channel.js';
import { DAY } from '../core/duration.js';
import { UnwritableState, UserError } from '../core/errors.js';
import { digest, randomId } from '../core/ids.js';
import { stamp, type Instant } from '../core/time.js';
import { commit } from '../engine/checking/commit.js';
import { safeLine } from '../engine/checking/presentable.js';
import { runChecks } from '../engine/checking/run-checks.js';
import { State } from '../engine/registry/state.js';
import type { Wording } from '../messages/confirmation.js';
import { PHONE_ANSWERS } from '../messages/phone.js';
import { todayLines } from '../messages/today.js';
import type { Home } from '../home/home.js';
import { allRecords } from '../store/journal-file.js';
import { Journal } from '../store/journal.js';
import { remind, type AskedBy } from '../actions/watchers/remind.js';
import { today } from '../views/today.js';

// What is typed on a phone is untrusted. It can make a reminder or ask what today holds, and nothing else.

const MOST_IN_A_DAY = 50;
const COMMAND = /^\/?(?:(?<today>today)[.?!]?$|remind(?:er(?!:))?\b(?: me\b)?(?<rest>[^]*))/i;

/** Finds the marks of the messages that were answered, each with its time. */
function answered({ files }: Home): Map<string, Instant> {
  const marks = new Map<string, Instant>();
  for (const { used, at } of allRecords(files.journal, ['event']))
    if (used?.startsWith('typed ')) marks.set(used, Date.parse(at));
  return marks;
}

/** A reminder may have come due before its message was read, and must not wait for one more sweep. */
async function fireIfDue(home: Home, id: string): Promise<void> {
  const state = new State(home);
  const registry = state.read();
  const watcher = registry.find(id)?.watcher;
  if (!watcher || (watcher.moment ?? Infinity) > registry.now) return;
  const checks = await runChecks(registry, [watcher], {});
  await state.change((current) => commit(current, checks, current.now));
}

async function answerTo(rest: string | undefined, origin: AskedBy, home: Home): Promise<Wording> {
  const zone = home.settings.timezone;
  if (rest === undefined) return PHONE_ANSWERS.today(todayLines(today(home), zone));
  const [, when, text] = /^([^]*?):\s([^]*)$/.exec(rest) ?? [];
  if (when === undefined || text === undefined)
    return PHONE_ANSWERS.refused('A colon and a space must divide the time from the text.');
  try {
    const made = await remind(home, when, text, {}, origin);
    await fireIfDue(home, made.id);
    return PHONE_ANSWERS.reminded(made, zone);
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnwritableState) throw error;
    return PHONE_ANSWERS.refused(safeLine(error.message, home));
  }
}

/** Acts on each message once. Its answer is journalled with its mark, after any reminder has been stored. */
export async function actOnTyped(
  channel: string,
  messages: readonly Typed[],
  journal: Journal,
  home: Home,
): Promise<void> {
  const marks = answered(home);
  const now = home.world.now();
  const lately = (start: string) =>
    [...marks].flatMap(([mark, at]) => (mark.startsWith(start) && Math.abs(now - at) < DAY ? at : []));
  async function answer(used: string, advice: Wording): Promise<void> {
    const event = {
      id: randomId('e', 10),
      type: 'confirmation' as const,
      at: stamp(now),
      watchers: [],
      subject: advice[0],
      advice,
      to: [channel],
    };
    await journal.write(() => [{ type: 'event', event: { ...event, fromPhone: true }, used }]);
    marks.set(used, now);
  }
  for (const { id, text, at, wantsHint } of messages) {
    const name = digest(`${channel} ${id}`);
    const command = COMMAND.exec(text.trim())?.groups;
    const kind = !command ? 'hint' : lately('typed command').length >= MOST_IN_A_DAY ? 'excess' : 'command';
    const isAnswered = ['hint', 'excess', 'command'].some((each) =>
      marks.has(`typed ${each} ${channel} ${name}`),
    );
    const used = `typed ${kind} ${channel} ${name}`;
    if (isAnswered || (kind !== 'command' && lately(`typed ${kind} ${channel} `).length > 0)) continue;
    if (kind === 'command') await answer(used, await answerTo(command?.rest, { name, at }, home));
    else if (kind === 'excess')
      await answer(
        used,
        PHONE_ANSWERS.tooMany(
          MOST_IN_A_DAY,
          Math.min(...lately('typed command')) + DAY,
          home.settings.timezone,
        ),
      );
    else if (wantsHint) await answer(used, PHONE_ANSWERS.hint());
  }
}
