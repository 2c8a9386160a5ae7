import { HOUR, MINUTE, SECOND } from '../../core/duration.js';
import { unusedId } from '../../core/ids.js';
import type { Stored } from '../../core/reports.js';
import type { NewWatcher } from '../../core/requests.js';
import { preciseStamp, stamp, timeIfValid } from '../../core/time.js';
import { publicEntry, type Entry, type StoredEntry } from '../../core/watcher.js';
import { asNew } from '../../engine/lifecycle/step.js';
import type { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { requireValidConfig } from '../../home/home.js';
import { allowedProject, scopedKey } from '../../home/project.js';
import { defaultCadenceMinutes, defaultLife, defaultTitle } from '../../kinds/defaults.js';
import { isJob } from '../../kinds/job.js';
import { factsOf, kindNamed } from '../../kinds/table.js';
import { withLinkIds } from '../../views/names.js';
import { defineAction, Outdated, titlesOf, type Commit } from '../action.js';
import { TypedInput } from '../typed-input.js';
import { admitConfig, requireLinks, requireNextAction } from './admission.js';
import { newDraft, store, takeFirstLooks, type Draft } from './drafts.js';
import { activeByKey, keyWarnings, unreportedJob } from './keys.js';
import { refuseDouble } from './likely-mistake.js';
import { unlessWarnings, warningsFor } from './warnings.js';

const LIVE_CADENCE = 2 * SECOND;

/** Builds the entry for a request. A reply watcher needs no next action, since its title says enough. */
export async function entryFor(
  request: NewWatcher & { isReply?: boolean },
  registry: Registry,
  input: TypedInput,
): Promise<StoredEntry> {
  const kind = kindNamed(request.kind);
  const config = await input.config(kind, request.config);
  await admitConfig(registry.home, request.kind, config, input.zone);
  const options = withLinkIds(await input.options(request), registry);
  const asked = { ...options, kind: request.kind, config };
  const escalate = options.escalate ?? (request.wait || request.isReply ? '' : requireNextAction(asked));
  // A job's end is still wanted long after a waiter has gone.
  const life = request.wait && !isJob(asked) && !options.late_at ? HOUR : defaultLife(asked);
  return asNew(
    {
      id: unusedId('w', (id) => registry.find(id) !== undefined),
      title: defaultTitle(kind, asked),
      kind: request.kind,
      config,
      cadence_minutes: request.wait
        ? (factsOf(asked).liveCadence ?? LIVE_CADENCE) / MINUTE
        : defaultCadenceMinutes(asked),
      escalate,
      created_at: stamp(input.now),
      expires_at: input.defaultExpiry(
        life,
        factsOf(asked).moment,
        timeIfValid(options.starts_at),
        timeIfValid(options.late_at),
      ),
      armed_at: preciseStamp(input.now),
      ...options,
    },
    { dueAt: stamp(input.now), attended: request.wait },
  );
}

/** `marks` are fields that only watchers itself sets. With `wary`, a first look that suggests a mistake is refused. */
export interface Addition {
  watcher: NewWatcher;
  marks?: Pick<Entry, 'from_phone'>;
  wary?: boolean;
}

/** Does all of `add` except storing. If an active watcher already has the key, there is no draft, and the result is that watcher. */
export async function admit(
  state: State,
  { watcher: given, marks, wary }: Addition,
): Promise<{ draft?: Draft; stored: Stored }> {
  const { home } = state;
  const project = given.project === undefined ? home.project : allowedProject(given.project, home);
  const request = { ...given, project };
  requireValidConfig(home);
  const registry = state.read();
  const input = new TypedInput(home, request.timezone);
  const holder = activeByKey(registry).get(scopedKey(request)) ?? unreportedJob(state, request);
  if (holder) {
    const warnings = await keyWarnings(holder, request, input);
    return { stored: { entry: publicEntry(holder), created: false, first_look: null, warnings } };
  }
  const asked =
    request.kind === 'reply' ? await (await import('./find-sent.js')).replyRequest(home, request) : request;
  const draft = newDraft({ ...(await entryFor(asked, registry, input)), ...marks }, input);
  const { watcher } = draft;
  requireLinks(registry, watcher.entry);
  if (wary) refuseDouble(watcher, registry);
  await takeFirstLooks(registry, [draft], { check: request.check, wary });
  const warnings = request.wait
    ? []
    : [...warningsFor(home, [watcher]), ...unlessWarnings(watcher, (id) => registry.find(id)?.watcher)];
  return {
    draft,
    stored: { entry: publicEntry(watcher.entry), created: true, first_look: draft.look ?? null, warnings },
  };
}

export async function addition(state: State, input: Addition): Promise<Commit<Stored>> {
  const { draft, stored } = await admit(state, input);
  return ({ registry }) => {
    // Another process has taken the key meanwhile, so the request must be compared with that process's watcher.
    if (draft && store(registry, [draft])[0] !== draft.watcher.entry) throw new Outdated();
    return stored;
  };
}

export const add = defineAction<Addition, Stored>({
  prepare: addition,
  words: ({ entry }) => `Added ${titlesOf([entry])}`,
});
