import { DamagedState, UserError } from '../../core/errors.js';
import { MAX_PAUSE_DAYS } from '../../core/limits.js';
import { suggest } from '../../core/nearest.js';
import { hasEnded } from '../../core/phase.js';
import type { Muted, Paused, TodayItem } from '../../core/reports.js';
import { count, quoted } from '../../core/text.js';
import { stamp } from '../../core/time.js';
import type { State } from '../../engine/registry/state.js';
import { commandFor } from '../../home/home.js';
import { projectOf } from '../../home/project.js';
import { mutedUntil, muteKeys } from '../../store/journal-summary.js';
import { requireSlot } from '../../views/names.js';
import { today } from '../../views/today.js';
import { defineAction } from '../action.js';
import { TypedInput } from '../typed-input.js';

/** A pause must be possible whatever is damaged, so a registry that cannot be read has no dates. */
function datesBefore(end: string, state: State): TodayItem[] {
  try {
    return today(state.home, { days: MAX_PAUSE_DAYS, state }).upcoming.filter(({ at }) => (at ?? '') < end);
  } catch (error) {
    if (error instanceof DamagedState) return [];
    throw error;
  }
}

/** Holds every message that is not urgent. Checks and the heartbeat go on. */
export const pause = defineAction<{ until: string; timezone?: string }, Paused>({
  async prepare(state, { until, timezone }) {
    const { home } = state;
    const end = stamp(await new TypedInput(home, timezone).timeAhead('until', until, MAX_PAUSE_DAYS));
    const during = datesBefore(end, state);
    return (transaction) => {
      if (transaction.summary.pausedUntil !== Date.parse(end))
        transaction.journal({ type: 'paused', until: end });
      return { paused_until: end, ...(during.length > 0 && { during }) };
    };
  },
  words: () => 'Paused the messages',
});

const MAX_MUTE_DAYS = 7;

/** The watchers of these names, or else the whole of the project in hand. */
function muteKeysFor(state: State, names: readonly string[]): string[] {
  const { project } = state.home;
  if (names.length > 0) return names.flatMap((name) => muteKeys({ id: requireSlot(state.read(), name).id }));
  if (project === undefined)
    throw new UserError('Name the watchers to mute, or their project. To hold all messages: watchers pause');
  const projects = state.read().slots.flatMap(({ entry }) => projectOf(entry) ?? []);
  if (!projects.includes(project))
    throw new UserError(`No watcher is in the project ${quoted(project)}. ${suggest(project, projects)}`);
  return muteKeys({ project });
}

/** A pause for some watchers, urgent ones too. */
export const mute = defineAction<{ names?: readonly string[]; until: string; timezone?: string }, Muted>({
  async prepare(state, { names = [], until, timezone }) {
    const end = stamp(await new TypedInput(state.home, timezone).timeAhead('until', until, MAX_MUTE_DAYS));
    const of = muteKeysFor(state, names);
    const watchers = state
      .read()
      .slots.flatMap(({ id, entry }) =>
        !hasEnded(entry) && muteKeys(entry).some((key) => of.includes(key)) ? id : [],
      );
    return (transaction) => {
      transaction.journal({ type: 'paused', until: end, of });
      return { muted_until: end, watchers };
    };
  },
  words: ({ watchers }) => `Muted ${count(watchers.length, 'watcher')}`,
});

/** Ends the mute of these watchers, or with `isOfProject` that of the project in hand, or else the pause. */
export const resume = defineAction<
  { names?: readonly string[]; isOfProject?: boolean },
  { resumed: boolean }
>({
  prepare(state, { names = [], isOfProject }) {
    const keys =
      names.length > 0 ? muteKeysFor(state, names) : isOfProject ? muteKeys(state.home) : undefined;
    return (transaction) => {
      const { summary, now } = transaction;
      const of = keys?.filter((key) => (summary.mutes.get(key)?.until ?? 0) > now);
      const resumed = of ? of.length > 0 : summary.pausedUntil > now;
      const byProject = names
        .map((name) => projectOf(requireSlot(state.read(), name).entry))
        .find((project) => mutedUntil(summary, { project }) > now);
      if (byProject)
        throw new UserError(
          `The whole project ${quoted(byProject)} is muted. To end that: ${commandFor(state.home, 'resume', '--project', byProject)}`,
        );
      if (resumed) transaction.journal({ type: 'paused', until: stamp(now), of });
      return { resumed };
    };
  },
  words: () => 'Ended the pause',
});
