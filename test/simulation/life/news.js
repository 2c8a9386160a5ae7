import assert from 'node:assert/strict';
import { HOUR, MINUTE } from '../../support/home.js';

const MOST_NAGS = 10;
/** Cron is not punctual, so a reminder may go this much early. */
const SLACK = 5 * MINUTE;

/** One thing that the user is to be told: when it and its reminders must arrive, and when they must not. */
export class News {
  /** The id of the message that told it. */
  toldIn;
  /** When a channel last gave a receipt for it, or for a reminder of it. */
  takenAt;
  snoozedUntil;
  /** The docs allow both telling it and dropping it. */
  isOptional = false;
  /** Why it must no longer be told, and why there must be no more reminders of it. */
  untrue;
  noReminders;
  /** The docs neither promise nor forbid a reminder of it. */
  isVague = false;
  #nags = 0;
  #remindedAt;
  /** How many snoozes have not had their reminder. */
  #snoozes = 0;
  /** A snooze may replace a reminder that was raised but not yet taken, which still counts towards the limit. */
  #mayBeReplaced = 0;

  constructor(type, watcher, at, details) {
    const nag = ['triggered', 'late', 'expired'].includes(type) ? watcher.nag : undefined;
    Object.assign(this, { type, watcher, at, dueAt: at, nag, ...details });
  }

  toString() {
    return `the ${this.type} news of ${this.watcher.title} from ${new Date(this.at).toISOString()}`;
  }

  excuse() {
    this.isOptional = true;
  }

  endReminders(why) {
    this.noReminders ??= why;
  }

  outdate(why) {
    this.untrue ??= why;
    this.endReminders(why);
  }

  acknowledge() {
    // A maybe that waits for the end of the day is no event yet, so `ack` may not reach it.
    if (this.mayWait && !this.toldIn) this.excuse();
    else this.outdate('it was acknowledged');
  }

  /** A tap on Snooze names the event itself, and so brings back even an event that was acknowledged, for one reminder. */
  snoozeByTap(until) {
    if (this.noReminders === 'it was acknowledged') this.nag = undefined;
    for (const reason of ['noReminders', 'untrue'])
      if (this[reason] === 'it was acknowledged') this[reason] = undefined;
    this.snooze(until);
  }

  /** A snooze by the watcher's name reaches only what is in the inbox, owed or snoozed. */
  snooze(until, mayBeClosed) {
    if (mayBeClosed || (this.mayWait && !this.toldIn))
      // The new snooze may have replaced an earlier one, so only the shorter of the two is certain.
      return Object.assign(this, {
        snoozedUntil: this.snoozedUntil && Math.min(this.snoozedUntil, until),
        mayBeSnoozedUntil: Math.max(until, this.snoozedUntil ?? 0, this.mayBeSnoozedUntil ?? 0),
        isVague: true,
      });
    if (this.noReminders === 'it was acknowledged') return;
    // Whoever snoozes what is over asks for one reminder of it, which the docs neither promise nor forbid.
    if (this.noReminders) Object.assign(this, { noReminders: undefined, nag: undefined, isVague: true });
    this.snoozedUntil = until;
    this.#snoozes++;
    this.#mayBeReplaced++;
  }

  hear(id, now, isTaken, { isSharedCopy } = {}) {
    assert(!this.untrue, `${this} was sent, though ${this.untrue}`);
    assert(isSharedCopy || !(now < this.snoozedUntil), `${this} was sent while it was snoozed`);
    this.toldIn = id;
    this.#remindedAt ??= now;
    if (isTaken) this.takenAt = now;
  }

  hearReminder({ at, reminder }, now, { isCopy, isTaken }) {
    assert(!this.noReminders, `a reminder of ${this} was sent, though ${this.noReminders}`);
    assert(!(now < this.snoozedUntil), `a reminder of ${this} was sent while it was snoozed`);
    this.takenAt = isTaken ? now : undefined;
    if (isCopy) return;
    if (reminder.number === null) {
      assert(this.#snoozes-- > 0 || this.isVague, `${this} had a reminder that no snooze explains`);
      if (Date.parse(at) + MINUTE >= this.snoozedUntil) this.snoozedUntil = undefined;
    } else {
      assert(++this.#nags <= MOST_NAGS, `${this} had too many reminders`);
      assert(now - this.#remindedAt >= this.nag - SLACK, `a reminder of ${this} came early, or unasked`);
    }
    this.#remindedAt = Date.parse(at);
  }

  /** After a sweep in which nothing stood in the way of sending. */
  expectNothingOverdue(now) {
    if (this.isOptional || now < this.dueAt || now < this.snoozedUntil) return;
    if (now < this.mayBeSnoozedUntil || (this.isInDoubt && now < this.at + HOUR)) return;
    assert(this.toldIn || this.untrue, `${this} has not been told`);
    // A message that got no receipt is repeated with a back-off, and reminders wait for it.
    if (this.noReminders || this.isVague || this.takenAt === undefined) return;
    assert(!this.snoozedUntil, `no reminder of ${this} came after its snooze`);
    assert(
      !(now - this.takenAt >= this.nag && this.#nags + this.#mayBeReplaced < MOST_NAGS),
      `no reminder of ${this} came`,
    );
  }
}
