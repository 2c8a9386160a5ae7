import { HOUR } from '../core/duration.js';
import { digest } from '../core/ids.js';
import type { Trouble } from '../core/message.js';
import { count, quoted } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { groupBy } from '../core/values.js';
import type { Home } from '../store/home.js';
import { destinationName, LEDGER_CHANNEL } from '../store/journal-records.js';
import { loopsOrDamage, usesOwnLedger } from '../store/ledger.js';
import { type Progress, progressOf, type Standing } from '../store/standing.js';
import { type Draft, identityOf, type Slot } from './draft.js';
import type { Loops } from './links.js';
import { pendingFor } from './routes.js';

type Identity = NonNullable<Trouble['watcher']>;

function troubleOf(watcher: Identity, category: string, detail: string, fix: string): Trouble {
  return { key: `watcher:${watcher.id}:${category}`, category, detail, fix, watcher };
}

export function unknownLoopTrouble(watcher: Identity): Trouble {
  const detail = `linked_loop ${quoted(watcher.linked_loop)} is not in the ledger, so it gets no note; the message itself is not held back`;
  return troubleOf(
    watcher,
    'unknown_loop',
    detail,
    'Link it with: watchers edit ID --loop LOOP. For a ledger of your own, set [ledger] command.',
  );
}

/** `loops` is undefined while the ledger is damaged, and nothing can be said of links to it. */
function linkTroubles(slot: Slot, draft: Draft, loops: Loops | undefined): Trouble[] {
  const { linked_loop: linked, unless, notify } = slot.entry;
  const troubles: Trouble[] = [];
  const { home } = draft;
  if (linked && loops && usesOwnLedger(home) && !loops.has(linked))
    troubles.push(unknownLoopTrouble(identityOf(slot)));
  if (unless && loops && !draft.find(unless) && !loops.has(unless)) {
    const detail = `unless ${quoted(unless)} is neither a watcher nor a loop, so nothing will cancel it`;
    troubles.push(
      troubleOf(identityOf(slot), 'unknown_unless', detail, 'Correct it with: watchers edit ID --unless ID'),
    );
  }
  const unknown = home.settings.partlyUnread
    ? undefined
    : notify?.find((name) => !home.settings.channels.has(name));
  if (unknown !== undefined) {
    const detail = `notify ${quoted(unknown)} is not a channel, so its message will go to the default ones`;
    troubles.push(
      troubleOf(
        identityOf(slot),
        'unknown_channel',
        detail,
        'Correct it with: watchers edit ID --notify CHANNEL',
      ),
    );
  }
  return troubles;
}

/** What is wrong with the registry's entries and the ledger. A check counts after `errorsAfter` failures in a row. */
export function watcherTroubles(draft: Draft, errorsAfter: number): Trouble[] {
  const loops = loopsOrDamage(draft.home);
  const troubles =
    loops instanceof Map
      ? []
      : [
          stateTrouble(
            'ledger',
            loops.message,
            'Mend the file. Watchers carry on, and their notes are kept until then.',
          ),
        ];
  for (const slot of draft.slots) {
    const { entry, watcher, fault } = slot;
    if (fault) {
      const fix = `Correct it with \`watchers edit ID\` or in ${draft.home.files.registry}, or end it with \`watchers cancel ID\`.`;
      troubles.push(troubleOf(identityOf(slot), 'invalid', `invalid entry: ${fault}`, fix));
    }
    if (!watcher) continue;
    const failure = entry._state?.failure;
    if (failure && failure.inARow >= errorsAfter)
      troubles.push(
        troubleOf(identityOf(slot), failure.category, entry.last_error ?? 'the check failed', failure.fix),
      );
    if (entry.linked_loop || entry.unless || entry.notify)
      troubles.push(...linkTroubles(slot, draft, loops instanceof Map ? loops : undefined));
  }
  return troubles;
}

export function stateTrouble(category: string, detail: string, fix: string): Trouble {
  return { key: `state:${category}`, category, detail, fix };
}

export function configTroubles({ settings, files }: Home): Trouble[] {
  const fix = `Correct ${files.config}, then run: watchers doctor`;
  return settings.faults.map((detail) => ({
    key: `config:${digest(detail)}`,
    category: 'config',
    detail,
    fix,
  }));
}

export interface ChannelTrouble extends Trouble {
  channel: string;
  /** Only certain messages fail there, so a notice about them may well get through. */
  isAboutMessages: boolean;
}

function keepsFailing({ lastFailure, failures, firstTriedAt }: Progress, now: Instant): boolean {
  return (
    lastFailure !== undefined && (failures >= 2 || lastFailure.lasting === true || now - firstTriedAt >= HOUR)
  );
}

export function channelTroubles(home: Home, standing: Standing): ChannelTrouble[] {
  const now = home.world.now();
  const debts = [...standing.owed.values()].flatMap((owed) =>
    pendingFor(owed, home.settings).map((destination) => ({
      name: destinationName(destination),
      id: owed.event.id,
      progress: progressOf(owed, destination),
    })),
  );
  const notices = Array.from(standing.notices, ([name, progress]) => ({ name, id: undefined, progress }));
  return [...groupBy([...debts, ...notices], ({ name }) => name)].flatMap(
    ([name, waiting]): ChannelTrouble[] => {
      const { id, progress } =
        waiting.find((each) => each.progress && keepsFailing(each.progress, now)) ?? {};
      if (!progress?.lastFailure) return [];
      const { channel, lastFailure } = progress;
      const isLedger = channel === LEDGER_CHANNEL;
      // A damaged ledger has a trouble of its own.
      if (isLedger && usesOwnLedger(home) && !lastFailure.lasting) return [];
      const giveUp = id ? ` To give up on the oldest: watchers ack ${id}` : '';
      return [
        {
          key: `channel:${name}`,
          category: 'channel',
          detail: `${isLedger ? 'The ledger' : `The channel ${name}`} is failing, with ${count(waiting.length, 'message')} waiting: ${lastFailure.error}`,
          fix: `Mend it, then run: watchers ${isLedger ? 'doctor' : `notify-test ${channel}`}. What is owed is kept.${giveUp}`,
          channel,
          isAboutMessages:
            id !== undefined &&
            !lastFailure.wide &&
            !lastFailure.in_doubt &&
            progress.recipient === undefined,
        },
      ];
    },
  );
}
