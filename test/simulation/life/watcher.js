import { DAY, HOUR, MINUTE } from '../../support/home.js';
import { News } from './news.js';

export const SWEEP_EVERY = HOUR;

/**
 * What the docs promise of one watcher, given what really happened and when somebody looked. It shares no code with
 * the product, and never reads the product's memory or the kind's answer.
 *
 * An arrival stays to be seen, so each one is owed a message. A state can be seen only while it lasts, so one that
 * came and went between two answers is owed none.
 */
export class Watcher {
  status = 'active';
  fired = 0;
  hasEverFired = false;
  /** Its state has been told of, and has not turned back since. */
  isTrue = false;
  news = [];

  constructor(options, source, now) {
    Object.assign(this, { maxEvents: 1, holdsFor: 0, every: 15 * MINUTE, ...options });
    this.patience = this.by && this.by - now;
    this.ask(source, now);
  }

  get isActive() {
    return this.status === 'active';
  }

  get #isSpent() {
    return this.fired >= this.maxEvents;
  }

  all(...types) {
    return this.news.filter(({ type }) => types.includes(type));
  }

  /** A new question: only what happens from now on counts. */
  ask(source, now) {
    Object.assign(this, { source, read: source.items.length });
    this.lookedAt = undefined;
    this.answeredAt = now;
    this.#restart(now);
    this.#closeMaybes();
    for (const news of this.all('late', 'maybe')) news.excuse();
  }

  /** A deadline that is still ahead is to be met again. */
  #restart(now) {
    Object.assign(this, { fired: 0, isTrue: false, spell: undefined, doubts: new Map(), answers: [] });
    if (this.by > now) this.#setDeadline(this.by);
  }

  #setDeadline(by) {
    Object.assign(this, { by, deadline: by, wasInTime: false });
  }

  /** A first look never fires, but a yes that must hold begins to. */
  lookFirst(now, sawOn) {
    if (this.holdsFor && sawOn) this.spell ??= { held: 0, lastYesAt: now };
  }

  #tell(type, now, details) {
    const news = new News(type, this, now, details);
    this.news.push(news);
    return news;
  }

  #closeMaybes() {
    for (const maybe of this.all('maybe')) maybe.isConfirmable = false;
  }

  /** A trigger always goes, so one that was snoozed before it was sent waits no longer. */
  #closeTriggers(why) {
    for (const trigger of this.all('triggered')) {
      trigger.endReminders(why);
      trigger.snoozedUntil = undefined;
    }
  }

  #end(status, now) {
    this.status = status;
    for (const maybe of this.all('maybe')) maybe.dueAt = Math.min(maybe.dueAt, now);
  }

  #endIfSpent(now) {
    if (!this.#isSpent || (this.tellsRecovery && this.isTrue)) return;
    this.#end('triggered', now);
    this.#closeMaybes();
  }

  #fire(now, isTrue = this.source.isState) {
    this.fired++;
    this.hasEverFired = true;
    this.isTrue = isTrue;
    // Confirming a doubt that has passed says nothing of a yes that began later.
    if (isTrue) this.spell = undefined;
    this.deadline = undefined;
    this.wasInTime = true;
    this.#closeMaybes();
    for (const late of this.all('late')) late.outdate('it has come');
    for (const maybe of this.all('maybe')) maybe.isClosed = true;
    this.#endIfSpent(now);
  }

  /** Expiry comes first in a sweep. */
  timePasses(now) {
    if (!this.isActive || now < this.expiresAt) return;
    for (const late of this.all('late')) late.excuse();
    const expiry = this.#tell('expired', now, {
      isAlsoLate: this.deadline <= now,
      wasUnchecked: this.expiresAt - this.answeredAt > DAY + this.every,
      names: this.#openMaybes(),
    });
    this.#end('expired', now);
    return expiry;
  }

  #openMaybes() {
    return this.all('maybe').filter(({ isConfirmable }) => isConfirmable);
  }

  /** A sweep has asked its source. Returns the news that comes of it. */
  look(now, isReached) {
    const isAnswered = isReached && !this.#hasDoubtedForADay(now);
    const known = this.news.length;
    this.lookedAt = now;
    if (isAnswered) {
      this.answeredAt = now;
      if (this.source.isState) this.#lookAtState(now);
      else this.#lookAtArrivals(now);
    }
    if (this.isActive && this.deadline <= now) {
      this.deadline = undefined;
      const late = this.#tell('late', now, { names: this.#openMaybes(), wasUnchecked: !isAnswered });
      // The docs promise a notice for a no and for a failed look, and are silent on a yes that does not fire.
      if (this.isTrue || this.spell) late.excuse();
    }
    return this.news.slice(known);
  }

  /** A doubt that lasts a day is a problem from then on, unless it has been confirmed. */
  #hasDoubtedForADay(now) {
    const { isState, state, items } = this.source;
    const maybe = isState && state === 'doubtful' && this.doubts.get(items.at(-1).name);
    return maybe && !maybe.trigger && now - maybe.at >= DAY;
  }

  #lookAtArrivals(now) {
    const unread = this.source.items.slice(this.read);
    this.read += unread.length;
    const [real, lookalikes] = [true, false].map((wanted) =>
      unread.filter(({ isReal }) => isReal === wanted).map(({ name }) => name),
    );
    if (real.length === 0) return lookalikes.forEach((name) => this.#doubt(name, now));
    this.#tell('triggered', now, { seen: real.join(' '), alongside: lookalikes });
    this.#fire(now);
  }

  #lookAtState(now) {
    const { state, items } = this.source;
    if (state === 'doubtful') return this.#doubt(items.at(-1).name, now);
    if (!this.isTrue) this.answers.push({ at: now, isYes: state === 'on' });
    if (state === 'off') return this.#turnBack(now);
    if (this.isTrue) return;
    const { held = 0, lastYesAt = now } = this.spell ?? {};
    const usualInterval = Math.max(this.every, SWEEP_EVERY);
    this.spell = { held: held + Math.min(now - lastYesAt, usualInterval), lastYesAt: now };
    if (this.spell.held < this.holdsFor) return this.#allowUnsteady(now);
    this.#tell('triggered', now, { seen: 'it is on' });
    this.#fire(now);
    this.answers = [];
  }

  /**
   * A state that never lasts may be a maybe, if it was yes in over half of at least six answers that span three
   * times `holdsFor`. The docs do not say which answers exactly, so each count that they allow is accepted.
   */
  #allowUnsteady(now) {
    const truths = this.answers.flatMap(({ at }, index) => {
      const last = this.answers.slice(index);
      const yes = last.filter(({ isYes }) => isYes).length;
      const isEnough = last.length >= 6 && now - at >= 3 * this.holdsFor && yes > last.length / 2;
      return isEnough ? `it was so in ${yes} of the last ${last.length} checks` : [];
    });
    if (truths.length > 0) this.#maybe(now, { truths }).excuse();
  }

  #turnBack(now) {
    for (const maybe of this.all('maybe')) maybe.isOver = true;
    if (this.isTrue && this.tellsRecovery) {
      this.#closeTriggers('it has recovered');
      this.#tell('recovered', now);
    }
    this.isTrue = false;
    this.spell = undefined;
    this.#endIfSpent(now);
  }

  #doubt(name, now) {
    if (!this.doubts.has(name)) this.doubts.set(name, this.#maybe(now, { seen: name }));
  }

  #maybe(now, details) {
    // Past three in 24 hours they may wait for the end of those hours, and what waited may count towards the next three.
    const mayWait = this.all('maybe').filter(({ takenAt = now }) => now - takenAt < 2 * DAY).length >= 3;
    const maybe = this.#tell('maybe', now, { ...details, isConfirmable: true, mayWait });
    if (mayWait) maybe.dueAt = now + DAY;
    return maybe;
  }

  /** Whether a look at this moment would find the awaited thing. */
  get hasReallyHappened() {
    const { isState, state, items } = this.source;
    return isState ? state === 'on' && !this.holdsFor : items.slice(this.read).some(({ isReal }) => isReal);
  }

  confirm(maybe, now) {
    for (const expiry of this.all('expired')) expiry.excuse();
    const later = this.#openMaybes().filter((each) => each !== maybe);
    maybe.acknowledge();
    // The trigger sends no message of its own, but it nags like any other.
    maybe.trigger = this.#tell('triggered', now);
    maybe.trigger.hear(maybe.id, now, true);
    this.#fire(now, this.source.isState && !maybe.isOver);
    for (const other of later) other.excuse();
  }

  cancel(now) {
    if (!this.isActive) return;
    this.#end('cancelled', now);
    this.#closeMaybes();
    for (const news of this.all('late')) news.outdate('it was cancelled');
    for (const news of this.all('maybe')) news.excuse();
    this.#closeTriggers('it was cancelled');
  }

  renew(now, expiresAt) {
    const { status } = this;
    if (status === 'cancelled') this.ask(this.source, now);
    if (status === 'triggered') this.#restart(now);
    if (this.#isSpent) this.fired = 0;
    if (status !== 'active') this.lookedAt = undefined;
    const goesOn = status === 'active' || status === 'expired';
    if (this.by <= now && !(goesOn && this.wasInTime)) {
      this.#setDeadline(now + this.patience < expiresAt ? now + this.patience : undefined);
      for (const late of this.all('late')) late.outdate('it was given a new deadline');
    }
    for (const expiry of this.all('expired')) {
      expiry.endReminders('it was renewed');
      expiry.excuse();
    }
    Object.assign(this, { status: 'active', expiresAt });
  }

  edit(changes, now) {
    Object.assign(this, changes);
    if (changes.by) {
      this.#setDeadline(changes.by);
      this.patience = changes.by - now;
      for (const late of this.all('late')) late.outdate('its deadline was moved');
    }
    if (this.isActive) this.#endIfSpent(now);
  }
}
