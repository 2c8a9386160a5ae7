// This file only reads the replies that have come back. Only a sweep saves a cursor or acts on a reply.

import { SECOND } from '../core/duration.js';
import { Caveat, messageOf } from '../core/errors.js';
import { isTestMessage } from '../core/message.js';
import { formatLocal } from '../core/zone.js';
import { safeLine } from '../engine/checking/presentable.js';
import { readCode } from '../engine/outbox/codes.js';
import { OpenChannel } from '../engine/outbox/open-channel.js';
import type { Home } from '../home/home.js';
import { readCursor } from '../store/cursors.js';
import { readJournal } from '../store/journal.js';
import { sleep, steadyNow } from '../system/timers.js';

/** ntfy allows one request in five seconds in the long run. */
const BETWEEN_LOOKS = 5 * SECOND;

/** Reads a channel's replies to find the test messages that were answered. Each reading goes on from the last. */
export class TestAnswers {
  readonly lastReceivedAt: number | undefined;
  readonly #key: string | null;
  #cursor: unknown;

  constructor(
    private readonly home: Home,
    private readonly name: string,
  ) {
    const journal = readJournal(home);
    this.#key = journal.summary.codeKey;
    this.#cursor = readCursor(home, name).cursor;
    this.lastReceivedAt = journal.summary.testedAt.get(name);
  }

  async look(): Promise<{ answered: string[]; problem?: Error }> {
    const channel = OpenChannel.named(this.home, this.name) as OpenChannel;
    const messageIn = (code: string) => readCode(code, this.#key)?.message;
    const { replies, cursor, problem } = await channel.collect(this.#cursor, (code) => !!messageIn(code), {
      isPeek: true,
    });
    this.#cursor = cursor;
    return { answered: replies.flatMap(({ code }) => messageIn(code) ?? []).filter(isTestMessage), problem };
  }

  /**
   * Waits for the answer to a test message. Returns null once the answer has come, or else the reason that it
   * did not.
   */
  async awaitAnswer(message: string, timeout: number): Promise<string | null> {
    const end = steadyNow() + timeout;
    for (;;) {
      let failure: unknown;
      try {
        const { answered, problem } = await this.look();
        if (answered.includes(message)) return null;
        failure = problem;
      } catch (error) {
        return safeLine(`the replies cannot be read: ${messageOf(error)}`, this.home);
      }
      const left = end - steadyNow();
      if (left <= 0) return failure ? safeLine(messageOf(failure), this.home) : 'no answer came in time';
      await sleep(Math.min(left, BETWEEN_LOOKS));
    }
  }
}

/** Tells `doctor` whether a channel's replies can be read, and whether a test message was answered. */
export async function examineReplies(home: Home, name: string): Promise<string | Caveat> {
  const answers = new TestAnswers(home, name);
  const { answered, problem } = await answers.look();
  if (problem) throw problem;
  if (answered.length > 0) return 'the answer to a test message was received; the next sweep confirms it';
  if (answers.lastReceivedAt !== undefined)
    return `the answer to a test message was last received ${formatLocal(answers.lastReceivedAt, home.settings.timezone)}`;
  return new Caveat(
    'can be read, but no test message has been answered yet',
    `Run: watchers notify-test ${name} --wait`,
  );
}
