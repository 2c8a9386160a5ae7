import { HOUR } from '../../core/duration.js';
import type { OpenProblem } from '../../core/message.js';
import { count } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { groupBy } from '../../core/values.js';
import type { Settings } from '../../home/config.js';
import { destinationName, LEDGER_CHANNEL } from '../../store/journal-records.js';
import type { JournalSummary, Progress } from '../../store/journal-summary.js';
import { usesOwnLedger } from '../../store/ledger.js';
import type { EventDelivery } from './delivery.js';

export interface ChannelProblem extends OpenProblem {
  channel: string;
  /** Only certain messages fail on the channel, so a notice about those messages may well get through. */
  isAboutMessages: boolean;
}

function keepsFailing({ lastFailure, failures, firstTriedAt }: Progress, now: Instant): boolean {
  return (
    lastFailure !== undefined && (failures >= 2 || lastFailure.lasting === true || now - firstTriedAt >= HOUR)
  );
}

/** Lists one problem for each destination that keeps failing to take its waiting messages. */
export function channelProblems(
  waiting: readonly EventDelivery[],
  { notices }: JournalSummary,
  settings: Settings,
  now: Instant,
): ChannelProblem[] {
  const messages = [
    ...waiting.flatMap(({ destination, events, progress }) =>
      events.map(({ id }) => ({ name: destinationName(destination), id, progress })),
    ),
    ...Array.from(notices, ([name, progress]) => ({ name, id: undefined, progress })),
  ];
  return [...groupBy(messages, ({ name }) => name)].flatMap(([name, all]): ChannelProblem[] => {
    const { id, progress } = all.find((each) => each.progress && keepsFailing(each.progress, now)) ?? {};
    if (!progress?.lastFailure) return [];
    const { channel, recipient, lastFailure } = progress;
    const isLedger = channel === LEDGER_CHANNEL;
    // A damaged ledger is reported as a separate problem.
    if (isLedger && usesOwnLedger({ settings }) && !lastFailure.lasting) return [];
    const giveUp = id ? ` To give up on the oldest: watchers ack ${id}` : '';
    return [
      {
        key: `channel:${name}`,
        category: 'channel',
        detail: `${isLedger ? 'The ledger' : `The channel ${name}`} is failing, with ${count(all.length, 'message')} waiting: ${lastFailure.error}`,
        fix: `Mend it, then run: watchers ${isLedger ? 'doctor' : `notify-test ${channel}`}. What is owed is kept.${giveUp}`,
        channel,
        isAboutMessages:
          id !== undefined && !lastFailure.wide && !lastFailure.in_doubt && recipient === undefined,
      },
    ];
  });
}
