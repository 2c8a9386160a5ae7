import { HOUR, MINUTE, SECOND } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { unusedId } from '../../core/ids.js';
import { hasEnded } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import type { NewWatcher } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { preciseStamp, stamp, timeIfValid } from '../../core/time.js';
import { publicEntry, type Entry, type StoredEntry, type Watcher } from '../../core/watcher.js';
import { asNew } from '../../engine/lifecycle/step.js';
import { ensureState } from '../../engine/registry/entry.js';
import type { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { kindNamed, toWatcher } from '../../engine/registry/validate.js';
import { defaultCadenceMinutes, defaultLife, defaultTitle } from '../../kinds/defaults.js';
import { requireValidConfig, type Home } from '../../home/home.js';
import { allowedProject } from '../../home/project.js';
import { withLinkIds } from '../../views/names.js';
import { TypedInput } from '../typed-input.js';
import {
  admitConfig,
  outlivesItsUnless,
  requireLinks,
  requireNextAction,
  requireSoundOptions,
  requireTimeToFire,
  takeFirstLooks,
  warningsFor,
} from './admission.js';
import { activeByKey, keyWarnings, scopedKey, unreportedJob } from './keys.js';
import { refuseDouble } from './likely-mistake.js';

const LIVE_CADENCE = 2 * SECOND;

/** Stores all the watchers or none. Returns each watcher's entry, or the active entry that already has its key. */
export function store(state: State, watchers: readonly Watcher[]): Promise<StoredEntry[]> {
  return state.change((registry) => {
    const keyed = activeByKey(registry);
    const ids = new Set(watchers.map(({ entry }) => entry.id));
    return watchers.map(({ entry }) => {
      const existing = entry.key ? keyed.get(scopedKey(entry)) : undefined;
      if (existing) return existing;
      if (registry.find(entry.id))
        throw new UserError(
          `id ${quoted(entry.id)} is in the registry already. Leave it out to get a new one.`,
        );
      if (!hasEnded(entry)) requireLinks(registry, entry, ids);
      if (entry.key && !hasEnded(entry)) keyed.set(scopedKey(entry), entry);
      registry.add(entry);
      return entry;
    });
  });
}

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
  const life = request.wait && !kind.outlivesWaiter && !options.late_at ? HOUR : defaultLife(kind, asked);
  return asNew({
    id: unusedId('w', (id) => registry.find(id) !== undefined),
    title: defaultTitle(kind, asked),
    kind: request.kind,
    config,
    cadence_minutes: request.wait ? (kind.liveCadence ?? LIVE_CADENCE) / MINUTE : defaultCadenceMinutes(kind),
    escalate,
    created_at: stamp(input.now),
    expires_at: input.defaultExpiry(
      life,
      kind.moment?.(config),
      timeIfValid(options.starts_at),
      timeIfValid(options.late_at),
    ),
    next_check_at: stamp(input.now),
    armed_at: preciseStamp(input.now),
    ...options,
  });
}

/** A watcher that has passed validation, and has had its first look. */
interface Admitted {
  state: State;
  registry: Registry;
  watcher: Watcher;
  /** What `add` returns once the watcher is stored. */
  result(): Stored;
  alreadyThere(entry: StoredEntry): Promise<Stored>;
}

/** Does all of `add` except storing. If an active watcher already has the key, the result is that watcher. */
export async function admit(home: Home, given: NewWatcher, wary = false): Promise<Admitted | Stored> {
  const project = given.project === undefined ? home.project : allowedProject(given.project, home);
  const request = { ...given, project };
  requireValidConfig(home);
  const state = new State(home);
  const registry = state.read();
  const input = new TypedInput(home, request.timezone);
  const alreadyThere = async (entry: StoredEntry): Promise<Stored> => ({
    entry: publicEntry(entry),
    created: false,
    first_look: null,
    warnings: await keyWarnings(entry, request, input),
  });
  const existing = activeByKey(registry).get(scopedKey(request)) ?? unreportedJob(state, request);
  if (existing) return alreadyThere(existing);

  const asked =
    request.kind === 'reply' ? await (await import('./find-sent.js')).replyRequest(home, request) : request;
  const watcher = toWatcher(await entryFor(asked, registry, input), home.settings, input.now);
  const { entry } = watcher;
  requireSoundOptions(watcher, input);
  requireTimeToFire(watcher, input);
  requireLinks(registry, entry);
  if (wary) refuseDouble(watcher, registry);
  if (request.wait) ensureState(entry).attended = true;
  const checks = await takeFirstLooks(registry, [watcher], { check: request.check, wary });

  const result = () => ({
    entry: publicEntry(entry),
    created: true,
    first_look: checks.get(watcher) ?? null,
    warnings: request.wait ? [] : [...warningsFor(home, [watcher]), ...outlivesItsUnless(watcher, registry)],
  });
  return { state, registry, watcher, result, alreadyThere };
}

/** `marks` are fields that only watchers itself sets. With `wary`, a first look that suggests a mistake is refused. */
export async function add(
  home: Home,
  given: NewWatcher,
  { marks, wary }: { marks?: Pick<Entry, 'from_phone'>; wary?: boolean } = {},
): Promise<Stored> {
  const admitted = await admit(home, given, wary);
  if ('entry' in admitted) return admitted;
  const { state, watcher } = admitted;
  Object.assign(watcher.entry, marks);
  const [stored = watcher.entry] = await store(state, [watcher]);
  return stored === watcher.entry ? admitted.result() : admitted.alreadyThere(stored);
}
