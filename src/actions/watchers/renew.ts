import { labelled, UserError } from '../../core/errors.js';
import { hasEnded, lifeOf } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import type { Renewal } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { stamp, timeIfValid } from '../../core/time.js';
import { mostEvents, type StoredEntry } from '../../core/watcher.js';
import { isExpiring } from '../../engine/lifecycle/expiring.js';
import { supersededBecause } from '../../engine/lifecycle/unless.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { validateConfig } from '../../engine/registry/validate.js';
import { defaultLife } from '../../kinds/defaults.js';
import { kindOf, kinds } from '../../kinds/table.js';
import type { Home } from '../../home/home.js';
import { readableLoops } from '../../store/ledger.js';
import { isInProject } from '../../home/project.js';
import { watchersInNotice } from '../events/notices.js';
import { idsOf } from '../../views/names.js';
import { hasGeneratedTitle, revise, type ByReply, type Revising } from './revise.js';

/** The length of a watcher's last term, from its arming or renewal to its expiry. */
function lastTerm(entry: StoredEntry): number {
  const armedAt = timeIfValid(entry.armed_at) ?? timeIfValid(entry.created_at) ?? Infinity;
  return lifeOf(entry).term ?? Math.max(0, (timeIfValid(entry.expires_at) ?? 0) - armedAt);
}

/**
 * Renews a watcher. An active watcher is extended, a cancelled watcher is armed anew, and any other carries on
 * from where it ended.
 */
export function renew(home: Home, id: string, renewal: Renewal = {}, byReply?: ByReply): Promise<Stored> {
  return revise(home, id, renewal.timezone, { ...renewing(home, id, renewal), byReply });
}

export function renewing(home: Home, id: string, { expires, date }: Renewal): Revising {
  let wasEnded = false;
  return {
    type: 'renewed',
    accept: (entry, registry) => wasEnded && requireNotSuperseded(entry, registry),
    async change(entry, _registry, input) {
      wasEnded = hasEnded(entry);
      const kind = kindOf(entry);
      if (wasEnded && kind?.whyNotRenewable) throw new UserError(kind.whyNotRenewable(id));
      if (date !== undefined) {
        if (!kind?.withDate) {
          const dated = Object.keys(kinds)
            .filter((name) => kinds[name]?.withDate !== undefined)
            .join(' or ');
          throw new UserError(
            (name) => `${name('date')} is for a ${dated} watcher, and ${id} is ${quoted(entry.kind)}.`,
          );
        }
        const hadGeneratedTitle = hasGeneratedTitle(entry, home);
        entry.config = kind.withDate(entry.config, stamp(await input.time('date', date)));
        if (hadGeneratedTitle)
          entry.title = validateConfig(entry.kind, entry.config, home.settings).title(entry.config);
      }
      const restarts = date !== undefined || (wasEnded && entry.status !== 'expired');
      const moment = validateConfig(entry.kind, entry.config, home.settings).moment?.(entry.config);
      if (restarts && moment !== undefined && moment <= input.now) {
        throw new UserError(
          `The date of ${id} is past, so it would fire at once. Give a new one: watchers renew ${id} --date DATE`,
          { field: 'date' },
        );
      }
      // A deadline that has passed was for the earlier event.
      if (restarts && (timeIfValid(entry.late_at) ?? Infinity) <= input.now) delete entry.late_at;

      const from = Math.max(input.now, wasEnded ? 0 : (timeIfValid(entry.expires_at) ?? 0));
      const awaited = [moment, timeIfValid(entry.starts_at), timeIfValid(entry.late_at)];
      const asForNew = Date.parse(input.defaultExpiry(defaultLife(kind, entry), from, ...awaited));
      const term = lastTerm(entry);
      const byDefault = Math.max(asForNew, Date.parse(input.defaultExpiry(term, from)));
      const expiry = expires === undefined ? byDefault : await input.expiry(expires);
      entry.expires_at = stamp(expiry);
      const anew =
        date !== undefined || (restarts && kind?.picksAtArming?.(entry.config, mostEvents(entry) > 1));
      return { type: 'renewed', term: expires === undefined ? term : expiry - input.now, anew };
    },
  };
}

/**
 * Renews watchers, or none if any name is unknown. The id of an expiry notice stands for its watchers. If a
 * watcher cannot be renewed, the error says which watchers were.
 */
export async function renewAll(home: Home, names: readonly string[], renewal: Renewal): Promise<Stored[]> {
  const stored: Stored[] = [];
  const registry = new State(home).read();
  const isStillExpired = (id: string) => registry.find(id)?.entry.status === 'expired';
  const meant = names.flatMap(
    (name) =>
      (registry.find(name) ? undefined : watchersInNotice(home, name)?.filter(isStillExpired)) ?? name,
  );
  for (const id of idsOf(registry, meant)) {
    try {
      stored.push(await renew(home, id, renewal));
    } catch (error) {
      throw stored.length === 0
        ? error
        : labelled(`Renewed ${stored.map(({ entry }) => entry.id).join(', ')}, but not ${id}`, error);
    }
  }
  return stored;
}

/** The ongoing watchers that expire soon, which are those that an `expiring` notice names. */
export function expiringSoon(home: Home, state = new State(home)): Slot[] {
  const { slots, now } = state.read();
  return slots.filter(({ entry }) => isInProject(entry, home) && isExpiring(entry, now));
}

export function renewExpiring(home: Home, renewal: Renewal = {}): Promise<Stored[]> {
  const expiring = expiringSoon(home);
  // An invalid entry would stop the renewal of the others, so such entries come last.
  const ids = expiring
    .sort((a, b) => Number(Boolean(a.problem)) - Number(Boolean(b.problem)))
    .map(({ id }) => id);
  return renewAll(home, ids, renewal);
}

function requireNotSuperseded(entry: StoredEntry, registry: Registry): void {
  const reason = supersededBecause({ entry }, registry, readableLoops(registry.home));
  if (reason)
    throw new UserError(
      `${entry.id} would be cancelled at once: ${reason}. Remove the link first, with: watchers edit ${entry.id} --unset ${[entry.unless && 'unless', entry.linked_loop && 'loop'].filter(Boolean).join()}`,
    );
}
