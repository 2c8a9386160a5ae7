import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../../src/core/errors.js';
import { State } from '../../../src/engine/registry/state.js';
import { inbox } from '../../../src/views/inbox.js';
import { status } from '../../../src/views/status.js';
import { sweep } from '../../../src/runner/sweep.js';
import { openHome } from '../../../src/home/home.js';
import { ack, add, cancel, confirm, edit, pause, renew, resume, snooze } from '../../support/actions.js';
import { DAY, HOUR, iso, MINUTE, SECOND } from '../../support/home.js';
import { runScripts } from '../scripts.js';
import { compactJournal, lastActionId, undoDespiteCrash } from '../upkeep.js';
import { Crash, SimulatedWorld } from '../world.js';
import { Listener } from './listener.js';
import { KIND, lendKind, Source } from './source.js';
import { steps } from './steps.js';
import { cancelSuperseded, settleDoubts, weighDoubt } from './unless.js';
import { SWEEP_EVERY, Watcher } from './watcher.js';

const typed = (time) => time && `${time / MINUTE}m`;
const defined = (object) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));
const pick = (list, index) => list[index % list.length];

const CONFIG = `timezone = "UTC"
[sweep]
every = "${typed(SWEEP_EVERY)}"
[channels.shaky]
type = "webhook"
url = "http://hook.invalid/shaky"
`;
const PHONE = `[channels.phone]
type = "ntfy"
url = "http://ntfy.invalid/messages"
replies = "http://ntfy.invalid/taps"
`;

/** Does each step to the product and to the model, and has the listener judge all that is sent. */
class Month {
  world = new SimulatedWorld();
  watchers = [];
  listener = new Listener(this.watchers);
  pausedUntil = 0;
  usedCodes = new Set();
  totals = {
    sweeps: 0,
    crashes: 0,
    realEvents: 0,
    renewals: 0,
    confirmations: 0,
    taps: 0,
    messages: 0,
    compactions: 0,
    refusedUndos: 0,
    crashedUndos: 0,
    undosAfterSweep: 0,
    ...Object.fromEntries(
      ['ack', 'snooze', 'cancel', 'confirm', 'renew'].map((name) => [`${name} undone`, 0]),
    ),
  };
  /** While an action is to be undone, this list takes what the model would have made of the action. */
  #postponed;

  begin(directory) {
    this.directory = directory;
  }

  configure(hasPhone) {
    this.hasPhone = hasPhone;
    fs.writeFileSync(path.join(this.directory, 'config.toml'), CONFIG + (hasPhone ? PHONE : ''));
    this.home = openHome(this.world, this.directory);
  }

  /** Every step takes a second, so that no two things happen at once. */
  #tick(time = 0) {
    return (this.world.time += time + SECOND);
  }

  #newSource(isState) {
    const source = new Source(`${isState ? 'state' : 'arrivals'}${this.world.sites.size}`, isState);
    this.world.sites.set(source.address, source);
    return source;
  }

  /** Once its `unless` has happened, a watcher cannot be brought back. */
  #pick(index, fits = () => true) {
    const fitting = this.watchers.filter((each) => !each.rival?.hasEverFired && fits(each));
    return pick(fitting, index);
  }

  happen(index, isReal) {
    const watcher = this.#pick(index, ({ isActive }) => isActive || index % 3 === 0);
    if (watcher) this.#happenTo(watcher, isReal);
  }

  #happenTo({ source }, isReal) {
    this.totals.realEvents += Number(source.happen(isReal, this.#tick()));
  }

  /** What a watcher awaits comes just as its `unless` does, or cannot be checked. Chance alone would seldom arrange that. */
  async race(index, rivalHappens, rivalIsBroken, after) {
    const watcher = this.#pick(index, ({ isActive, rival }) => isActive && rival);
    if (!watcher) return;
    const { source } = watcher.rival;
    if (rivalHappens) this.#happenTo(watcher.rival, true);
    this.#happenTo(watcher, true);
    source.isBroken = rivalIsBroken;
    await this.sweep(after);
    source.isBroken &&= index % 2 === 0;
  }

  async happenAndSweep(index, isReal, after, crashAt) {
    this.happen(index, isReal);
    await this.sweep(after, crashAt);
  }

  async flood(index) {
    for (let count = 0; count < 4; count++) await this.happenAndSweep(index, false, 20 * MINUTE);
  }

  breakSource(index, isBroken) {
    for (const { source } of this.watchers) source.isBroken = false;
    pick(this.watchers, index).source.isBroken = isBroken;
  }

  /** Offline, checks and sends both fail. The phone shares the webhook's outages, so that the model need know of only one channel. */
  network(mode) {
    this.world.isOffline = mode === 'offline';
    this.world.shaky = mode === 'up' || !(this.hasPhone || mode === 'offline') ? mode : 'down';
  }

  async add({ isState, life, by, unless, holdsFor, tellsRecovery, ...options }) {
    const now = this.#tick();
    const source = this.#newSource(isState);
    const rivals = this.watchers.filter((each) => each.isActive && !each.hasEverFired && !each.rival);
    const given = defined({
      ...options,
      ...(isState && { holdsFor, tellsRecovery }),
      title: `Thing-${this.watchers.length}-here`,
      rival: pick(rivals, unless),
      by: by && now + by,
      expiresAt: now + life,
    });
    const { entry } = await add(this.home, {
      kind: KIND,
      config: { address: source.address },
      escalate: 'Act.',
      ...this.#asTyped(given),
    });
    this.watchers.push(new Watcher({ ...given, id: entry.id }, source, now));
  }

  #asTyped({ title, every, holdsFor, nag, by, expiresAt, maxEvents, tellsRecovery, urgent, rival }) {
    return defined({
      title,
      urgent,
      every: typed(every),
      for: typed(holdsFor),
      nag: typed(nag),
      by: by && iso(by),
      expires: expiresAt && iso(expiresAt),
      max_events: maxEvents,
      recovered: tellsRecovery,
      unless: rival?.id,
    });
  }

  async edit(index, { question, by, life, ...rest }) {
    const now = this.#tick();
    // The docs refuse a watcher that would expire before it could fire.
    const fits = ({ isActive, source, expiresAt, by: deadline = 0 }) =>
      isActive &&
      (life ? now + life : expiresAt) > Math.max(deadline, now + (by ?? 2 * HOUR)) &&
      (source.isState || rest.tellsRecovery === undefined);
    const watcher = this.#pick(index, fits);
    if (!watcher) return;
    const changes = defined({ ...rest, by: by && now + by, expiresAt: life && now + life });
    const source = question && this.#newSource(watcher.source.isState);
    await edit(this.home, watcher.id, {
      ...this.#asTyped(changes),
      config: source && { address: source.address },
    });
    if (source) watcher.ask(source, now);
    watcher.edit(changes, now);
    this.#expectStatuses();
  }

  async renew(index, life) {
    const now = this.#tick();
    const watcher = this.#pick(index, ({ isActive }) => !isActive || index % 3 === 0);
    if (!watcher) return;
    this.world.asked.clear();
    await renew(this.home, watcher.id, { expires: typed(life) });
    const wasAnswered = this.#wasAnswered(watcher);
    const [sawOn, known] = [watcher.source.state === 'on', watcher.source.items.length];
    this.#follow(watcher, () => {
      this.#renewed(watcher, now, life);
      // What arrived after a renewal that the model learns of late is still unread.
      watcher.read = Math.min(watcher.read, known);
      if (wasAnswered) watcher.lookFirst(now, sawOn);
    });
  }

  #renewed(watcher, now, life) {
    const expiresAt = Date.parse(this.#entries().find(({ id }) => id === watcher.id).expires_at);
    assert(
      life ? expiresAt === now + life : expiresAt >= now + 30 * DAY,
      `${watcher.title} got too little time`,
    );
    watcher.renew(now, expiresAt);

    this.totals.renewals++;
  }

  async cancel(index) {
    const watcher = this.#pick(index, ({ isActive }) => isActive);
    if (!watcher) return;
    const now = this.#tick();
    await cancel(this.home, watcher.id);
    this.#follow(watcher, () => watcher.cancel(now));
  }

  async confirm(index) {
    const now = this.#tick();
    const isKnown = ({ id, watcher }) => id && !watcher.rival?.hasEverFired;
    const known = this.watchers.flatMap((watcher) => watcher.all('maybe')).filter(isKnown);
    const maybe = pick(
      known.filter(({ isConfirmable }) => isConfirmable || index % 4 === 0),
      index,
    );
    if (!maybe) return;
    if (!maybe.isConfirmable)
      return assert.rejects(confirm(this.home, maybe.id), UserError, `${maybe} was confirmed`);
    await confirm(this.home, maybe.id);
    this.#follow(maybe.watcher, () => this.#confirmed(maybe, now));
  }

  #confirmed(maybe, now) {
    maybe.watcher.confirm(maybe, now);
    cancelSuperseded(this.watchers, now);
    this.totals.confirmations++;
  }

  /** A trigger closes the maybes before it, and a recovery closes itself once the phone has it. */
  #mayBeClosed({ type, isClosed }) {
    return isClosed || (type === 'recovered' && this.hasPhone);
  }

  /** The inbox forgets what is over 30 days old. */
  #withOpenNews(index, now) {
    const isOpen = (news) =>
      !news.noReminders &&
      !news.isOptional &&
      !news.mayWait &&
      !this.#mayBeClosed(news) &&
      now - news.at < 30 * DAY;
    return this.#pick(index, ({ news }) => news.some(isOpen) && now - news[0].at < 30 * DAY);
  }

  async ack(index) {
    const watcher = this.#withOpenNews(index, this.#tick());
    if (!watcher) return;
    await ack(this.home, watcher.id);
    this.#follow(watcher, () => watcher.news.forEach((news) => news.acknowledge()));
  }

  async snooze(index, length) {
    const now = this.#tick();
    const watcher = this.#withOpenNews(index, now);
    if (!watcher) return;
    await snooze(this.home, watcher.id, { until: typed(length) });
    this.#follow(watcher, () =>
      watcher.news.forEach((news) => news.snooze(now + length, this.#mayBeClosed(news))),
    );
  }

  #follow(watcher, change) {
    if (this.#postponed) return void this.#postponed.push({ watcher, change });
    change();
    this.#expectStatuses();
  }

  /** Takes an action and undoes it. The model learns of the action only if the undo is refused. */
  async regret([name, ...args], between, sweepCrashAt, undoCrashAt) {
    const { home, world } = this;
    const sweeps = between.endsWith('sweep') && (await this.#settle());
    const [before, formerId] = [await this.#standing(), lastActionId(home)];
    const postponed = (this.#postponed = []);
    await this[name](...args);
    this.#postponed = undefined;
    const [{ watcher, change } = {}] = postponed;
    const id = lastActionId(home);
    if (id === formerId) return change?.();
    const undo = async () => {
      const { refusal, crashed } = await undoDespiteCrash(home, world, id, undoCrashAt);
      this.totals[refusal ? 'refusedUndos' : `${name} undone`]++;
      this.totals.crashedUndos += Number(crashed);
      // The model reads the registry's file, which shows an undo that died only once somebody has taken the lock.
      if (crashed) await new State(home).transact(() => {});
      return refusal;
    };
    if (!sweeps) {
      if (between === 'compaction') await this.compact(0, false);
      assert.equal(await undo(), undefined);
      // A reminder is listed while it fails. Repeated failures are not journalled, so a compaction forgets them until the next try.
      const lasting = ({ entries, inbox: lines }) => ({
        entries,
        inbox: lines.filter((line) => between !== 'compaction' || !line.includes(' reminder')),
      });
      return assert.deepEqual(lasting(await this.#standing()), lasting(before));
    }
    const afterAction = await this.#standing();
    if (between === 'news and a sweep') this.#happenTo(watcher, true);
    await this.sweep(0, sweepCrashAt, async () => {
      const hasNews = (await this.#standing()).inbox.some((each) => !afterAction.inbox.includes(each));
      const wasAsked = world.asked.has(watcher.source.address);
      const refusal = await undo();
      if (refusal) {
        assert(refusal.includes('has changed since') && (hasNews || wasAsked), refusal);
        return change();
      }
      this.totals.undosAfterSweep++;
      // The watcher has its former memory again, so a check that only the renewal caused counts for nothing.
      if (name === 'renew') world.asked.delete(watcher.source.address);
    });
  }

  /** Sweeps, and returns whether nothing is left to send, so that the next sweep's messages come of the next action. */
  async #settle() {
    await this.sweep(20 * MINUTE);
    return this.world.shaky === 'up' && (await status(this.home)).owed.length === 0;
  }

  async #standing() {
    const events = await inbox(this.home);
    return {
      entries: this.#entries().map(({ _state: { life, memory }, ...entry }) => ({ ...entry, life, memory })),
      inbox: events.map(({ id, type, owed_to }) => [id, type, ...owed_to.toSorted()].join(' ')).toSorted(),
    };
  }

  async compact(age, savesCheckpoint) {
    this.totals.compactions += Number(await compactJournal(this.home, age, savesCheckpoint));
  }

  async pause(length) {
    this.pausedUntil = this.#tick() + length;
    await pause(this.home, { until: typed(length) });
  }

  async resume() {
    this.#tick();
    this.pausedUntil = 0;
    await resume(this.home);
  }

  /** Any button of any message so far, however old, and whether or not it was tapped before. */
  async tap(index, button, crashAt) {
    const { actions } =
      pick(
        this.world.phone.filter((message) => message.actions?.length),
        index,
      ) ?? {};
    if (!actions || this.world.shaky !== 'up') return;
    const { label, body } = pick(actions, button);
    const [, told = []] = [...this.listener.heard].find(([id]) => body.includes(id)) ?? [];
    if (told.length === 0 || told.some(({ watcher }) => watcher.rival?.hasEverFired)) return;
    // Taps are read beside the checks, in no fixed order, so the sweep that reads this one is left nothing else to find.
    await this.sweep(20 * MINUTE);
    if (told.some(({ watcher }) => watcher.rival?.hasEverFired)) return;
    this.world.taps.push('not a code', body);
    const isNew = !this.usedCodes.has(body);
    this.usedCodes.add(body);
    this.totals.taps++;
    await this.sweep(0, crashAt, (now) => isNew && this.#tapped(label, told, now));
  }

  #tapped(label, heard, now) {
    // Once a maybe is confirmed, the buttons of its message are those of the trigger.
    const told = heard.at(-1).trigger ? [heard.at(-1).trigger] : heard;
    if (label === 'That was it') return told.at(-1).isConfirmable && this.#confirmed(told.at(-1), now);
    for (const news of told) {
      if (label === 'Keep watching' || label === 'Wait again') this.#renewed(news.watcher, now);
      if (label === 'Snooze') news.snoozeByTap(now + DAY);
      else news.acknowledge();
    }
  }

  /** A sweep that crashes is followed at once by others, and together they must do just what one would have. */
  async sweep(after, crashAt = Infinity, afterwards) {
    const { world } = this;
    const now = this.#tick(after);
    world.asked.clear();
    world.crashAfter(crashAt);
    await sweep(this.home).catch((error) => assert(error instanceof Crash, error));
    const { crashed } = world;
    world.crashAfter(Infinity);
    // An expiry notice that is in doubt takes a sweep's turn, and a tap may be read after the checks.
    if (crashed || afterwards) for (const _ of [1, 2]) await sweep(this.home);
    this.totals.sweeps++;
    this.totals.crashes += Number(crashed);
    await afterwards?.(now);
    this.#followSweep(now);
    this.#expectStatuses();
    this.#judgeMessages(now);
  }

  #followSweep(now) {
    const { world, watchers } = this;
    const expiries = watchers.flatMap((watcher) => watcher.timePasses(now) ?? []);
    for (const expiry of expiries) if (expiry.isAlsoLate) weighDoubt(expiry, now);
    const look = (watcher) => {
      const { title, source, lookedAt = 0, every, deadline } = watcher;
      if (world.asked.has(source.address)) return watcher.look(now, this.#wasAnswered(watcher));
      assert(now - lookedAt < every && !(deadline <= now), `${title} was due, and was not checked`);
      return [];
    };
    for (const watcher of watchers) if (watcher.isActive && !watcher.rival) look(watcher);
    cancelSuperseded(watchers, now);

    for (const watcher of watchers.filter(({ rival }) => rival)) {
      settleDoubts(watcher, now);
      if (watcher.isActive) for (const news of look(watcher)) weighDoubt(news, now);
    }
  }

  #wasAnswered({ source }) {
    return this.world.asked.has(source.address) && !source.isBroken && !this.world.isOffline;
  }

  #entries() {
    return JSON.parse(fs.readFileSync(this.home.files.registry, 'utf8'));
  }

  /** A watcher whose `unless` has happened shows it by the next sweep, and what it sends is judged all the same. */
  #expectStatuses() {
    for (const [index, entry] of this.#entries().entries()) {
      const { title, status, rival } = this.watchers[index];
      if (!rival?.hasEverFired)
        assert.equal(entry.status, status, `${title} is ${entry.status}, not ${status}`);
    }
  }

  #judgeMessages(now) {
    const messages = this.world.arrived.shaky.splice(0);
    const [isTaken, isPaused] = [this.world.shaky === 'up', now < this.pausedUntil];
    this.totals.messages += messages.length;
    for (const message of messages) {
      try {
        this.listener.hear(message, { isTaken, isPaused });
      } catch (error) {
        throw new Error(`${error.message}\n${JSON.stringify(message, undefined, 1)}`, { cause: error });
      }
    }
    if (!isTaken) return;
    // A channel gets one expiry notice in a sweep, so one that is in doubt and a new one take turns.
    const tookTurn = messages.some(
      ({ type, possible_repeat }) => type === 'expired' && (possible_repeat || this.totals.crashes > 0),
    );
    for (const { news, urgent } of this.watchers)
      for (const each of urgent || !isPaused ? news : [])
        if (each.type !== 'expired' || !tookTurn) each.expectNothingOverdue(now);
  }

  /** With nothing failing any more, every watcher ends and all that is owed must drain. */
  async end() {
    this.network('up');
    this.breakSource(0, false);
    await this.resume();
    await this.sweep(HOUR);
    await this.sweep(Math.max(4 * DAY, ...this.watchers.map(({ expiresAt }) => expiresAt - this.world.time)));
    for (let more = 3; (await status(this.home)).owed.length > 0; more--) {
      assert(more > 0, 'messages are still owed');
      await this.sweep(DAY);
    }
    for (const { news } of this.watchers)
      for (const each of news)
        assert(each.toldIn || each.untrue || each.isOptional, `${each} was never told`);
    const told = (type) =>
      this.watchers.flatMap((each) => each.all(type)).filter(({ toldIn }) => toldIn).length;
    const types = { triggers: 'triggered', maybes: 'maybe', recoveries: 'recovered', lateNotices: 'late' };
    return {
      ...this.totals,
      ...Object.fromEntries(Object.entries(types).map(([name, type]) => [name, told(type)])),
    };
  }
}

export async function simulateLives(months, seed, scripts = steps) {
  const giveBack = lendKind();
  try {
    return await runScripts(scripts, () => new Month(), { months, seed });
  } finally {
    giveBack();
  }
}
