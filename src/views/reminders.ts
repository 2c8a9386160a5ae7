// A reminder is one thing to its user, whether the registry or the ledger holds it.

import type { Loop } from '../core/loop.js';
import { asItStands, repeatInWords } from '../core/occurrences.js';
import type { ReminderOptions } from '../core/requests.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { channelsNamed, textOr, type Entry } from '../core/watcher.js';
import { channelsOf, watcherAddressees } from '../engine/outbox/routes.js';
import { sharedState } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { isReminder } from '../kinds/defaults.js';
import { readableLoops } from '../store/ledger.js';

export interface PendingReminder {
  id: string;
  title: string;
  at: Instant;
  /** The rule in words, if the reminder repeats. */
  repeat?: string;
  isLoop: boolean;
  /** The channels that it goes to. */
  channels: string[];
  options: ReminderOptions;
  fromPhone?: string;
}

/** The reminders that are still to come, the next first. */
export function pendingReminders(home: Home, registry = sharedState(home).read()): PendingReminder[] {
  const { settings } = home;
  const common = ({
    id,
    title,
    notify,
    project,
    urgent,
    nag_every: nag,
    from_phone: fromPhone,
  }: Loop | Entry) => ({
    id,
    title,
    fromPhone,
    channels: channelsOf(
      { to: watcherAddressees({ notify, project }, settings), fromPhone: Boolean(fromPhone) },
      settings,
    ),
    options: {
      notify: Array.isArray(notify) ? channelsNamed(notify) : undefined,
      urgent: urgent === true || undefined,
      nag: textOr(nag, undefined),
    },
  });
  const single = registry.slots.flatMap(({ watcher }) =>
    watcher && isReminder(watcher.entry) && isInProject(watcher.entry, home)
      ? { ...common(watcher.entry), at: watcher.moment ?? 0, isLoop: false }
      : [],
  );
  const repeating = [...readableLoops(home).values()]
    .filter((loop) => loop.reminder && isInProject(loop, home))
    .map((loop) => asItStands(loop, settings.timezone, registry.now))
    .filter(({ status }) => status === 'open')
    .map((loop) => ({
      ...common(loop),
      at: timeIfValid(loop.due) ?? 0,
      repeat: repeatInWords(loop),
      isLoop: true,
    }));
  return [...single, ...repeating].sort((a, b) => a.at - b.at);
}
