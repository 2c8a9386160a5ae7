// This file makes each server have what it should: the coming reminders, and the alarm.

import { createHmac } from 'node:crypto';
import os from 'node:os';
import { DAY, HOUR, SECOND } from '../../core/duration.js';
import { DamagedState, Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import type { WatcherEvent } from '../../core/message.js';
import { asItStands } from '../../core/occurrences.js';
import { stamp } from '../../core/time.js';
import { canonicalJson } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { renderEvents } from '../../messages/events.js';
import { alarmWording } from '../../messages/while-off.js';
import {
  aheadChannels,
  dateKeyOfEvent,
  readAhead,
  saveAhead,
  type Ahead,
  type Left,
} from '../../store/ahead.js';
import { isRecent } from '../../store/journal-summary.js';
import { readableLoops } from '../../store/ledger.js';
import { takeSendLock } from '../../store/lock.js';
import { NetworkFailure } from '../../system/network-failure.js';
import { safeLine } from '../checking/presentable.js';
import { asSentNow } from '../outbox/as-of-now.js';
import { codeKeyOf, withCodes } from '../outbox/codes.js';
import { noteThrottling, throttledUntil } from '../outbox/holds.js';
import { OpenChannel } from '../outbox/open-channel.js';
import { noticeDestinations, personOf, takesReplies } from '../outbox/routes.js';
import type { Registry } from '../registry/registry.js';
import type { State } from '../registry/state.js';
import { comingOn, type Coming } from './coming.js';

/** ntfy refuses a shorter delay than ten seconds. */
const NEAREST = 12 * SECOND;
const TRIAL_LASTS = 7 * DAY;

interface Wanted extends Coming {
  digest: string;
  isAlarm?: true;
}

/** What becomes of the alarm. A command leaves it as it is, since a command checks nothing. */
export type AlarmChange = 'move' | 'keep' | 'withdraw';

/** A sequence follows from the home's key, so a restored home replaces what it left before. */
const sequenceOf = (key: string, name: string | undefined) =>
  createHmac('sha256', key).update(`ahead ${name}`).digest('hex').slice(0, 20);

function alarmOn(
  channel: string,
  former: Left | undefined,
  change: AlarmChange,
  registry: Registry,
): Wanted | 'as it is' | undefined {
  const { home, now } = registry;
  const { sweep, timezone } = home.settings;
  const step = Math.max(HOUR, sweep.alarmAfter / 20);
  const isWatched =
    registry.slots.some(({ watcher }) => watcher) ||
    [...readableLoops(home).values()].some(
      (loop) => loop.due && asItStands(loop, timezone, now).status === 'open',
    );
  const getsProblems = noticeDestinations(home.settings, []).some((to) => to.channel === channel);
  // With sweeps that far apart, the alarm would go off between two of them.
  if (change === 'withdraw' || !isWatched || !getsProblems || sweep.every + step > sweep.alarmAfter)
    return undefined;
  const age = now - ((former?.at ?? 0) - sweep.alarmAfter);
  if (change === 'keep' || (former?.digest && age >= 0 && age < step)) return 'as it is';
  const event: WatcherEvent = {
    id: '',
    type: 'custom',
    at: stamp(now),
    watchers: [],
    to: [channel],
    ...alarmWording(os.hostname(), now, timezone),
  };
  return { event, at: now + sweep.alarmAfter, digest: String(now), isAlarm: true };
}

async function isPossibleOn(name: string, channel: OpenChannel, ahead: Ahead, home: Home): Promise<boolean> {
  const now = home.world.now();
  const config = home.settings.channels.get(name);
  const settings = digest(canonicalJson([config?.url, config?.token]));
  const { trial } = ahead;
  if (trial?.settings === settings && isRecent(trial.at, now, trial.isPossible ? TRIAL_LASTS : DAY))
    return trial.isPossible;
  const isPossible = await channel
    .later((later, signal) => later.isPossible(signal))
    .catch((error: unknown) => {
      if (isUnanswered(error)) throw error;
      return false;
    });
  ahead.trial = { at: now, isPossible, settings };
  await saveAhead(home, name, ahead);
  return isPossible;
}

/** Whether the server could not be reached or was busy, so that nothing has been learnt of it. */
const isUnanswered = (error: unknown) =>
  error instanceof NetworkFailure ||
  (error instanceof Problem && (error.retryAt !== undefined || /answered 5/.test(error.message)));

async function handOverOn(
  name: string,
  channel: OpenChannel,
  state: State,
  change: AlarmChange,
): Promise<void> {
  const { home, journal } = state;
  const registry = state.read();
  const { now } = registry;
  const ahead = readAhead(home, name);
  const { left } = ahead;
  const config = home.settings.channels.get(name);
  const isOn = config?.ahead !== false;
  const dates = new Set(Object.values(left).map(({ event }) => event && dateKeyOfEvent(event)));
  const coming = isOn ? comingOn(name, registry, journal.summary, dates) : [];
  const alarm = isOn
    ? alarmOn(
        name,
        Object.values(left).find(({ event }) => !event),
        change,
        registry,
      )
    : undefined;
  const wantsAny = coming.length > 0 || typeof alarm === 'object';
  if (!wantsAny && Object.keys(left).length === 0) return;
  const isPossible = wantsAny && (await isPossibleOn(name, channel, ahead, home));
  if (!isPossible && Object.keys(left).length === 0) return;

  const key = await codeKeyOf(journal);
  const wanted = new Map<string, Wanted>();
  for (const { event, at } of isPossible ? coming : []) {
    const { title, escalate } = event.loop
      ? { title: event.loop.title, escalate: '' }
      : (event.watchers[0] ?? {});
    const shown = [
      at,
      title,
      escalate,
      event.urgent,
      event.stoppable,
      event.loop && event.advice,
      config?.url,
      config?.replies,
    ];
    wanted.set(sequenceOf(key, dateKeyOfEvent(event)), { event, at, digest: digest(canonicalJson(shown)) });
  }
  if (isPossible && typeof alarm === 'object') wanted.set(sequenceOf(key, 'alarm'), alarm);
  const record = (sequence: string, value: Left | undefined) => {
    if (value) left[sequence] = value;
    else delete left[sequence];
    return saveAhead(home, name, ahead);
  };

  for (const [sequence, former] of Object.entries(left)) {
    const { digest: next, at = 0 } = wanted.get(sequence) ?? {};
    const stays = former.event ? next === former.digest || at - now > NEAREST : alarm;
    // What is due is settled by reading it back. Withdrawing it would take it off the phone.
    if ((stays && (next || !former.event)) || (former.event && former.at <= now)) continue;
    await record(sequence, { ...former, digest: undefined });
    if (former.at > now) await channel.later((later, signal) => later.withdraw(sequence, signal));
    await record(sequence, undefined);
  }
  for (const [sequence, { event: foreseen, at, digest: next, isAlarm }] of wanted) {
    const former = left[sequence];
    if (former?.digest === next || at - home.world.now() <= NEAREST || (former?.event && former.at <= now))
      continue;
    const event = { ...foreseen, id: `e-${sequence.slice(0, 10)}` };
    const then = { ...home, world: { ...home.world, now: () => at } };
    const shown = event.loop ? asSentNow(event, journal.summary, then) : event;
    let rendered = renderEvents({ id: event.id, at: event.at, possible_repeat: false }, [shown], {
      person: personOf(name, then),
    });
    if (takesReplies(name, home.settings)) rendered = await withCodes(rendered, [event.id], journal);
    const handed = { at, event: isAlarm ? undefined : event };
    await record(sequence, handed);
    const sent = await channel.send({ ...rendered, later: { sequence, delay: at - home.world.now() } });
    if (sent !== 'taken' && !sent.in_doubt) await record(sequence, former);
    if (sent !== 'taken')
      throw Object.assign(new Problem('ahead', sent.error, ''), { retryAt: sent.retry_at });
    await record(sequence, { ...handed, digest: next });
  }
}

/** Runs work on a channel in its turn, since a command and a sweep may both come to it. */
export async function inTurn<T>(
  home: Home,
  name: string,
  work: (channel: OpenChannel) => Promise<T>,
): Promise<T> {
  const channel = OpenChannel.named(home, name) as OpenChannel;
  const release = await takeSendLock(home, name, channel.timeout);
  if (!release) throw new Problem('busy', 'another process is sending to it', '');
  try {
    return await work(channel);
  } finally {
    release();
  }
}

/** Returns why the servers that are known to deliver later could not be brought up to date. The next sweep tries again. */
export async function handOver(state: State, change: AlarmChange): Promise<string[]> {
  const { home, journal } = state;
  const failures: string[] = [];
  for (const name of aheadChannels(home)) {
    try {
      journal.catchUp();
      if (throttledUntil(journal.summary, name, home.world.now()))
        throw new Problem('throttled', 'the service asked us to wait', '');
      await inTurn(home, name, (channel) => handOverOn(name, channel, state, change));
    } catch (error) {
      if (!(error instanceof Problem || error instanceof NetworkFailure || error instanceof DamagedState))
        throw error;
      await noteThrottling(journal, name, error);
      if (readAhead(home, name).trial?.isPossible)
        failures.push(
          `What the server of ${name} delivers while this machine is off could not be updated, so a reminder may come at its old time: ${safeLine(error.message, home)}. The next sweep tries again.`,
        );
    }
  }
  return failures;
}
