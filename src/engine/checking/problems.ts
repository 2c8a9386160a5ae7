import { HOUR } from '../../core/duration.js';
import { digest } from '../../core/ids.js';
import type { OpenProblem } from '../../core/message.js';
import { quoted } from '../../core/text.js';
import { channelsNamed } from '../../core/watcher.js';
import type { Settings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { detachedFailures } from '../../services/detached-logs.js';
import type { LastSweep } from '../../store/last-sweep.js';
import { loopsOrDamage, usesOwnLedger, type Loops } from '../../store/ledger.js';
import { identityOf, type Registry, type Slot } from '../registry/registry.js';

type Identity = NonNullable<OpenProblem['watcher']>;

function problemOfWatcher(watcher: Identity, category: string, detail: string, fix: string): OpenProblem {
  return { key: `watcher:${watcher.id}:${category}`, category, detail, fix, watcher };
}

export function problemOf(slot: Slot, category: string, detail: string, fix: string): OpenProblem {
  return {
    ...problemOfWatcher(identityOf(slot), category, detail, fix),
    notify: channelsNamed(slot.entry.notify),
    urgent: slot.entry.urgent === true || undefined,
  };
}

export function unknownLoopProblem(watcher: Identity): OpenProblem {
  const detail = `linked_loop ${quoted(watcher.linked_loop)} is not in the ledger, so it gets no note; the message itself is not held back`;
  return problemOfWatcher(
    watcher,
    'unknown_loop',
    detail,
    'Link it with: watchers edit ID --loop LOOP. For a ledger of your own, set [ledger] command.',
  );
}

/**
 * Finds an entry's links to unknown loops, watchers and channels. `loops` is undefined while the ledger is
 * damaged, and links to loops are then not judged.
 */
function linkProblems(slot: Slot, registry: Registry, loops: Loops | undefined): OpenProblem[] {
  const { linked_loop: linked, unless, notify } = slot.entry;
  const problems: OpenProblem[] = [];
  const { home } = registry;
  if (linked && loops && usesOwnLedger(home) && !loops.has(linked))
    problems.push(unknownLoopProblem(identityOf(slot)));
  if (unless && loops && !registry.find(unless) && !loops.has(unless)) {
    const detail = `unless ${quoted(unless)} is neither a watcher nor a loop, so nothing will cancel it`;
    problems.push(problemOf(slot, 'unknown_unless', detail, 'Correct it with: watchers edit ID --unless ID'));
  }
  const unknown = home.settings.partlyUnread
    ? undefined
    : notify?.find((name) => !home.settings.channels.has(name));
  if (unknown !== undefined) {
    const detail = `notify ${quoted(unknown)} is not a channel, so its message will go to the default ones`;
    problems.push(
      problemOf(slot, 'unknown_channel', detail, 'Correct it with: watchers edit ID --notify CHANNEL'),
    );
  }
  return problems;
}

/**
 * Lists the problems of the registry's entries and the ledger. A failing check is a problem after `errorsAfter`
 * failures in a row.
 */
export function watcherProblems(registry: Registry, errorsAfter: number): OpenProblem[] {
  const loops = loopsOrDamage(registry.home);
  const problems =
    loops instanceof Map
      ? []
      : [
          stateProblem(
            'ledger',
            loops.message,
            'Mend the file. Watchers carry on, and their notes are kept until then.',
          ),
        ];
  for (const slot of registry.slots) {
    const { entry, watcher, problem } = slot;
    if (problem) {
      const fix = `Correct it with \`watchers edit ID\` or in ${registry.home.files.registry}, or end it with \`watchers cancel ID\`.`;
      problems.push(problemOf(slot, 'invalid', `invalid entry: ${problem}`, fix));
    }
    if (!watcher) continue;
    const failure = entry._state?.failure;
    if (failure && failure.inARow >= errorsAfter)
      problems.push(problemOf(slot, failure.category, entry.last_error ?? 'the check failed', failure.fix));
    const behindSince = entry._state?.behindSince ?? Infinity;
    if (registry.now - behindSince > 2 * Math.max(registry.home.settings.sweep.every, HOUR)) {
      const detail =
        'there is more to read than its checks get through, so what it awaits may be in the unread part';
      problems.push(problemOf(slot, 'behind', detail, 'Raise check_timeout, or watch something smaller.'));
    }
    if (entry.linked_loop || entry.unless || entry.notify)
      problems.push(...linkProblems(slot, registry, loops instanceof Map ? loops : undefined));
  }
  return problems;
}

export function stateProblem(category: string, detail: string, fix: string): OpenProblem {
  return { key: `state:${category}`, category, detail, fix };
}

function configProblems({ settings, files }: Home): OpenProblem[] {
  const holdsMessages = settings.partlyUnread || [...settings.channels.values()].includes(null);
  const fix = `${holdsMessages ? 'Messages may be held until this is mended. ' : ''}Correct ${files.config}, then run: watchers doctor`;
  return settings.problems.map((detail) => ({
    key: `config:${digest(detail)}`,
    category: 'config',
    detail,
    fix,
  }));
}

/** Whether the config once had a channel and now has none, with no config error to explain the loss. */
export function hasLostChannels({ channels, lastGood, problems }: Settings): boolean {
  return lastGood !== undefined && channels.size === 0 && problems.length === 0;
}

export function lostChannelsProblem({ files }: Home): OpenProblem {
  return stateProblem(
    'channels',
    `${files.config} is missing or has no channel any more, so messages are kept until it has one.`,
    `Its last good copy is ${files.lastGoodConfig}. To have messages printed, add a channel with type = "stdout".`,
  );
}

/** Lists the problems of the config, of detached commands and of the last heartbeat. */
export function setupProblems(home: Home, last: LastSweep | undefined): OpenProblem[] {
  const heartbeat =
    last?.heartbeat?.lasting && home.settings.sweep.heartbeat_url ? last.heartbeat.error : undefined;
  return [
    ...configProblems(home),
    ...detachedFailures(home),
    // Lost channels are reported only by the second sweep, since one sweep may have read the config while an
    // editor was saving it.
    ...(last?.lostChannels && hasLostChannels(home.settings) ? [lostChannelsProblem(home)] : []),
    ...(heartbeat
      ? [
          stateProblem(
            'heartbeat',
            `The heartbeat is not being taken, so nobody would notice if sweeps stopped: ${heartbeat}`,
            'Check sweep.heartbeat_url in config.toml.',
          ),
        ]
      : []),
  ];
}
