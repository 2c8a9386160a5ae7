import { MINUTE, SECOND } from '../../core/duration.js';
import type { MailAccount } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { NetworkFailure } from '../../system/network-failure.js';
import { settledWithin, WakeableSleep } from '../../system/timers.js';
import { connect, imapProblem } from './connect.js';

/** A router forgets a quiet connection without closing it, so the server is asked this often whether it is still there. */
const ASK_EVERY = 2 * MINUTE;
const TIME_TO_ANSWER = 30 * SECOND;

/** Waits in the inbox by IDLE, and rejects when the connection ends. `onNews` is called at the start and for each new mail. */
export async function idle(
  home: Home,
  name: string,
  account: MailAccount,
  outer: AbortSignal,
  onNews: () => void,
): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([outer, over.signal]);
  const inTime = async <T>(command: Promise<T>) => {
    if (await settledWithin(command, TIME_TO_ANSWER)) return command;
    throw new NetworkFailure('silent', account.host);
  };
  try {
    const client = await inTime(connect(home, name, account, signal));
    await inTime(client.openReadOnly('INBOX'));
    const closed = new WakeableSleep();
    client.on('exists', onNews).on('close', closed.wake);
    onNews();
    for (;;) {
      client.idle().catch(() => {});
      await closed.take(ASK_EVERY);
      client.throwIfLost();
      await inTime(client.checked(client.noop()));
    }
  } catch (error) {
    throw imapProblem(error, name, account);
  } finally {
    over.abort();
  }
}
