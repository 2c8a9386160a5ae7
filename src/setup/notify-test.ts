import { UserError } from '../core/errors.js';
import { testMessageId } from '../core/message.js';
import { withCodes } from '../engine/outbox/codes.js';
import { renderTest } from '../messages/test.js';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { stamp } from '../core/time.js';
import { OpenChannel } from '../engine/outbox/open-channel.js';
import { destinationsOf, takesReplies } from '../engine/outbox/routes.js';
import { type Home, requireValidConfig } from '../home/home.js';
import { destinationName } from '../store/journal-records.js';
import { Journal } from '../store/journal.js';
import { noChannelWarning } from '../views/status.js';

import { TestAnswers } from './test-answers.js';

export interface TestResult {
  to: string;
  sent: boolean;
  error: string | null;
  /** How to answer the test message, if the channel takes replies. */
  to_answer?: string;
  /** Whether the answer came back during a wait. If not, `not_received` says why. */
  received?: boolean;
  not_received?: string;
}

function channelsToTest(home: Home, only: string | undefined): string[] {
  requireValidConfig(home);
  const names = [...home.settings.channels.keys()];
  if (names.length === 0) throw new UserError(noChannelWarning(home));
  if (only !== undefined && !names.includes(only))
    throw new UserError(`There is no channel ${quoted(only)}. ${suggest(only, names)}`);
  return only === undefined ? names : [only];
}

async function sendTest(home: Home, name: string, id: string) {
  const channel = OpenChannel.named(home, name) as OpenChannel;
  const plain = renderTest({ id, at: stamp(home.world.now()), possible_repeat: false }, name);
  const isAnswerable = takesReplies(name, home.settings);
  const rendered = isAnswerable ? await withCodes(plain, [], new Journal(home)) : plain;
  // The cursor is read before the message goes, so that a sweep cannot move the cursor past the answer.
  const answers = isAnswerable ? new TestAnswers(home, name) : undefined;
  const results: TestResult[] = [];
  for (const destination of destinationsOf(name, home.settings)) {
    const sent = await channel.send(rendered, destination.recipient);
    const how =
      home.settings.channels.get(name)?.type === 'ntfy' ? 'Tap its Done button.' : 'Reply to it with "done".';
    results.push({
      to: destinationName(destination),
      sent: sent === 'taken',
      error: sent === 'taken' ? null : sent.error,
      ...(answers && sent === 'taken' && { to_answer: how }),
    });
  }
  await channel.close();
  return { name, id, results, answers };
}

const sendTests = (home: Home, names: string[]) =>
  Promise.all(names.map((name) => sendTest(home, name, testMessageId())));

/** Sends a real message through one channel or all, even in quiet hours. The message is not journalled or retried. */
export async function notifyTest(home: Home, only?: string): Promise<TestResult[]> {
  return (await sendTests(home, channelsToTest(home, only))).flatMap(({ results }) => results);
}

/**
 * Sends the test messages, and waits for an answer through each channel that takes replies. One recipient's
 * answer is enough.
 */
export async function awaitAnswers(
  home: Home,
  only: string | undefined,
  timeout: number,
  onSent: (results: TestResult[]) => void,
): Promise<TestResult[]> {
  const names = channelsToTest(home, only);
  if (!names.some((name) => takesReplies(name, home.settings)))
    throw new UserError(
      '--wait needs a channel that takes replies. Set `replies` on an ntfy, Telegram or email channel.',
    );
  const tests = await sendTests(home, names);
  onSent(tests.flatMap(({ results }) => results));
  const waits = tests.map(async ({ name, id, results, answers }): Promise<TestResult[]> => {
    if (!answers || !results.some(({ sent }) => sent)) return results;
    const why = await answers.awaitAnswer(id, timeout);
    const answer = {
      to: name,
      sent: true,
      error: null,
      received: why === null,
      not_received: why ?? undefined,
    };
    return [...results.filter(({ sent }) => !sent), answer];
  });
  return (await Promise.all(waits)).flat();
}
