// This file turns something that happened in a step into an event for the journal.

import { tryDuration } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { isCombined, ownerOf, type MessageWatcher, type NewEvent } from '../../core/message.js';
import { lifeOf, maybeReport, openMaybes, type Maybe } from '../../core/phase.js';
import { cut } from '../../core/text.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { isOngoing, isTimerTitle, mostEvents, nagChannels, textOr, type Entry } from '../../core/watcher.js';
import { wantsExcerpts } from '../../home/config.js';
import { homeFlag } from '../../home/home.js';
import { dateKeyOf } from '../../kinds/configs.js';
import { defaultNextAction, isReminder, lateTitle } from '../../kinds/defaults.js';
import { isJob, whyJobIsNotRenewable } from '../../kinds/job.js';
import { factsOf, kindOf } from '../../kinds/table.js';
import { expiryAdvice, expirySeen } from '../../messages/expired.js';
import { expiringSeen } from '../../messages/expiring.js';
import { lateAdvice, lateSeen } from '../../messages/late.js';
import { linkTo } from '../../messages/links.js';
import { maybesSeen } from '../../messages/maybe.js';
import { recoveryAdvice } from '../../messages/recovered.js';
import { triggerAdvice, withTimeHeld } from '../../messages/triggered.js';
import { minorChangesOf } from '../../store/changes.js';
import { presentable, safeLine } from '../checking/presentable.js';
import { expiryAddressees, watcherAddressees } from '../outbox/routes.js';
import { createdAtOf, stateOf } from '../registry/entry.js';
import { identityOf, type Registry, type Slot } from '../registry/registry.js';
import { lastKnown } from './last-known.js';
import { withOutlook } from './outlook.js';
import type { Stepped } from './step.js';
import { uncheckedUnless } from './unless.js';

type Happened<Type = string> = Stepped['events'][number] & { type: Type };
type Facts = Pick<MessageWatcher, 'seen'> &
  Partial<Pick<MessageWatcher, 'outcome' | 'data' | 'url' | 'excerpt'>>;

/** The fields that differ between types of event. */
type Particulars = Partial<NewEvent> & {
  facts: Facts;
  /** The message tells the user to act, which would be wrong if the watcher's `unless` has happened. */
  callsForAction?: boolean;
};

const LONGEST_EXCERPT = 300;

/**
 * The next action, to show in place of a date watcher's generated title. That title is only a date, which says
 * nothing on a lock screen.
 */
export function insteadOfTitle({ watcher }: Slot): string | undefined {
  if (watcher?.moment === undefined) return undefined;
  const { title, escalate, config } = watcher.entry;
  return ((title === kindOf(watcher.entry)?.title(config) || isTimerTitle(title)) && escalate) || undefined;
}

function extrasOf({ url, excerpt }: Pick<Maybe, 'url' | 'excerpt'>, { home }: Registry) {
  return {
    url: url === undefined ? undefined : linkTo(url, home.secrets.redact),
    excerpt:
      excerpt && wantsExcerpts(home.settings) ? cut(safeLine(excerpt, home), LONGEST_EXCERPT) : undefined,
  };
}

function unconfirmed({ entry }: Happened) {
  const maybes = openMaybes(lifeOf(entry)).map(maybeReport);
  return maybes.length > 0 ? { maybes } : {};
}

function triggered(happening: Happened<'triggered'>, slot: Slot, registry: Registry): Particulars {
  const { answer, held, flapping, alongside = [], confirms, entry } = happening;
  const most = mostEvents(entry);
  const isDate = factsOf(entry).moment !== undefined;
  const hasNextAction = entry.escalate && entry.escalate !== defaultNextAction(entry as Entry);
  const isLastOfMany = most > 1 && !answer.ends && lifeOf(entry).fired >= most;
  return {
    facts: { ...presentable(withTimeHeld(answer, held), registry.home), ...extrasOf(answer, registry) },
    subject: insteadOfTitle(slot),
    repeats:
      most > 1 && !isDate ? (answer.fresh || answer.ends || answer.failure ? 'things' : 'state') : undefined,
    flapping,
    isNews:
      (!entry.nag_every && (isReminder(entry) || (isOngoing(entry) && answer.fresh && !hasNextAction))) ||
      undefined,
    setAt: isDate ? stamp(timeIfValid(entry.armed_at) ?? createdAtOf(entry)) : undefined,
    advice: triggerAdvice(alongside, isLastOfMany ? most : undefined),
    ...(confirms !== undefined && { id: confirms, confirmed: true }),
    ignorable: (answer.change && !answer.change.minor) || undefined,
    callsForAction: confirms === undefined,
  };
}

function maybe({ maybes, leftOut }: Happened<'maybe'>, registry: Registry): Particulars {
  const newest = maybes.at(-1) ?? maybes[0];
  const data = { ...newest.data, why: newest.why, maybes: maybes.map(maybeReport) };
  return {
    id: newest.id,
    facts: { seen: maybesSeen(maybes, leftOut), data, ...extrasOf(newest, registry) },
    note: undefined,
    nag: undefined,
    renewable: undefined,
  };
}

function recovered(
  { answer, spell, entry }: Happened<'recovered'>,
  { home, summary }: Registry,
): Particulars {
  const first = watcherAddressees(entry, home.settings);
  // The last word on a second person's phone must be true too.
  const second = [...summary.toRemind.values()].flatMap(
    ({ event, nags }) => (nags > 0 && ownerOf(event) === entry.id && event.nagTo) || [],
  );
  const { seen, data } = presentable(answer, home);
  return {
    facts: { seen, data: { ...data, since: stamp(spell.since) } },
    advice: recoveryAdvice(spell),
    to: first && [...new Set([...first, ...second])],
    note: undefined,
    nag: undefined,
  };
}

function late(happening: Happened<'late'>, { home }: Registry): Particulars {
  const { lateAt, result, entry } = happening;
  const problem = result instanceof Problem ? result : undefined;
  const read = result instanceof Problem || result.more ? undefined : presentable(result, home).seen;
  const seen = read ?? lateSeen(problem);
  const nearMiss = textOr(entry.last_near_miss, undefined);
  const data = {
    late_at: stamp(lateAt),
    on_late: textOr(entry.on_late, null),
    checked: read !== undefined,
    near_miss: nearMiss,
    ...unconfirmed(happening),
  };
  return {
    facts: { seen, data },
    subject: data.checked ? lateTitle(entry) : undefined,
    advice: lateAdvice({ seen, nearMiss, problem, isStillTrue: lifeOf(entry).phase.name === 'true' }),
    attended: undefined,
    note: undefined,
    callsForAction: true,
  };
}

function expired(happening: Happened<'expired'>, slot: Slot, { home }: Registry): Particulars {
  const { expiresAt, missedAt, entry } = happening;
  const { timezone } = home.settings;
  const finding = lastKnown(slot, expiresAt, home);
  const known = finding.is === 'known' ? presentable(finding.answer, home) : undefined;
  const happened = finding.is === 'known' ? finding.answer.yes : finding.is === 'date_came';
  const nearMiss = textOr(entry.last_near_miss, undefined);
  const onExpiry = textOr(entry.on_expiry, null);
  const standsIn = happened || missedAt !== undefined;
  return {
    facts: {
      seen: finding.is === 'known' ? (known?.seen ?? '') : expirySeen(finding, timezone),
      outcome: known?.outcome,
      data: {
        ...known?.data,
        expires_at: stamp(expiresAt),
        on_expiry: onExpiry,
        ...(nearMiss && { near_miss: nearMiss }),
        ...unconfirmed(happening),
      },
    },
    advice: expiryAdvice(
      {
        nearMiss,
        minorChanges: minorChangesOf(stateOf(entry)),
        escalate: happened ? textOr(entry.escalate, undefined) : undefined,
        missedAt: happened ? undefined : missedAt,
        otherwise: textOr(entry.on_late, undefined),
        onExpiry,
        invalid: slot.problem,
        whyNotRenewable: isJob(entry) ? whyJobIsNotRenewable(slot.id) : undefined,
      },
      timezone,
    ),
    to: expiryAddressees(entry, standsIn || 'maybes' in unconfirmed(happening), home.settings),
    attended: stateOf(entry)?.attended,
    callsForAction: standsIn,
  };
}

function expiring({ expiresAt, entry }: Happened<'expiring'>, { home: { settings } }: Registry): Particulars {
  return {
    facts: { seen: expiringSeen(expiresAt, settings.timezone), data: { expires_at: stamp(expiresAt) } },
    to: expiryAddressees(entry, false, settings),
    attended: undefined,
    note: undefined,
    nag: undefined,
    urgent: undefined,
  };
}

function particularsOf(happening: Happened, slot: Slot, registry: Registry): Particulars {
  switch (happening.type) {
    case 'triggered':
      return triggered(happening, slot, registry);
    case 'maybe':
      return maybe(happening, registry);
    case 'recovered':
      return recovered(happening, registry);
    case 'late':
      return late(happening, registry);
    case 'expiring':
      return expiring(happening, registry);
    case 'expired':
      return expired(happening, slot, registry);
  }
}

/**
 * Builds the journal's event. `slot` is as it was before the event, and may be invalid. The watcher's `unless`
 * counts as unchecked if it has had no answer since `since`.
 */
export function eventFor(happening: Happened, slot: Slot, registry: Registry, since: Instant): NewEvent {
  const { home } = registry;
  const { type, entry } = happening;
  const { facts, callsForAction, ...particulars } = particularsOf(happening, slot, registry);
  const { seen, outcome = null, data = {}, excerpt } = facts;
  const { id, title, escalate, linked_loop, url: ownUrl, project } = identityOf(slot);
  const url = facts.url ?? linkTo(ownUrl, home.secrets.redact) ?? null;
  const kind = kindOf(entry);
  const target = registry.find(textOr(entry.unless, ''));
  const event: NewEvent = {
    type,
    watchers: [{ id, title, escalate, seen, outcome, data, linked_loop, url, project, excerpt }],
    zone: home.settings.timezone,
    home: homeFlag(home),
    to: watcherAddressees(entry, home.settings),
    attended: entry.notify?.length ? undefined : stateOf(entry)?.attended,
    fromPhone: typeof entry.from_phone === 'string' || undefined,
    fromJob: entry.kind === 'job' || undefined,
    note: linked_loop ?? undefined,
    nag: tryDuration(textOr(entry.nag_every, '')) || undefined,
    nagTo: nagChannels(entry),
    urgent: entry.urgent === true || undefined,
    // A plain renewal does not work for a date that has come, which needs a new date, or for a job, which needs
    // its command.
    renewable: (kind !== undefined && !isJob(entry) && (!dateKeyOf(kind) || isCombined(type))) || undefined,
    unlessTarget: callsForAction && target ? { id: target.id, title: identityOf(target).title } : undefined,
    unless: callsForAction ? uncheckedUnless(entry.unless, registry, since) : undefined,
    awaitsOnlyRecovery: lifeOf(entry).fired >= mostEvents(entry) || undefined,
    ...particulars,
  };
  return withOutlook(event, lifeOf(entry), entry.expires_at);
}
