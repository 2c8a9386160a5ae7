import assert from 'node:assert/strict';

const minuteOf = (time) => new Date(time).toISOString().slice(0, 16).replace('T', ' ');
const isAt = (stamp, time) => Math.abs(Date.parse(stamp) - time) < 1000;

/** Hears each message as it is sent, finds the news that it tells, and refuses one that is untrue at that moment. */
export class Listener {
  /** By message id: the news that it told. */
  heard = new Map();

  constructor(watchers) {
    this.watchers = watchers;
  }

  hear(message, { isTaken, isPaused }) {
    const { id, type, arrivedAt: now } = message;
    const isCopy = this.heard.has(id);
    assert(!isCopy || message.possible_repeat, `${id} came twice, and does not say so`);
    if (type === 'could_not_check') return;
    const parts = message.watchers.map((part) => [part, this.watchers.find((each) => each.id === part.id)]);
    // A notice of several watchers that is in doubt goes again as it was, as soon as one of them is free to go.
    const isSharedCopy = message.possible_repeat && parts.length > 1;
    const isUrgent = parts[isSharedCopy ? 'some' : 'every'](([, { urgent }]) => urgent);
    assert(!isPaused || isUrgent, `${id} was sent during a pause`);
    if (type === 'reminder' && !message.reminder) return this.#hearList(id, parts);

    const told = parts.flatMap(([part, watcher]) => {
      this.#expectTrueOutlook(message, part, watcher);
      // A message of several maybes stays open when an older one of them is confirmed.
      const found = this.#newsIn(message, part, watcher, isCopy).filter(
        (news, index, all) => !news?.trigger || index === all.length - 1,
      );
      for (const news of found) {
        assert(
          news,
          `nothing that happened to ${watcher.title} explains this ${type} message, or it was told before`,
        );
        if (type === 'reminder') news.hearReminder(message, now, { isCopy, isTaken });
        else news.hear(id, now, isTaken, { isSharedCopy });
        this.#expectWholeTruth(message, part, news);
      }
      return found;
    });
    this.heard.set(id, told);
  }

  /** After a sleep in which taps may have been lost, one reminder lists what is still unacknowledged. */
  #hearList(id, parts) {
    for (const [, { news, title }] of parts)
      assert(
        news.some(({ untrue }) => untrue !== 'it was acknowledged'),
        `${title} is listed, though all its news was acknowledged`,
      );
    this.heard.set(id, []);
  }

  #newsIn(message, part, watcher, isCopy) {
    const { type, at } = message.reminder ?? message;
    const isUntold = ({ toldIn }) => message.reminder || toldIn === (isCopy ? message.id : undefined);
    const candidates = watcher.all(type).filter(isUntold);
    if (type === 'maybe')
      return part.data.maybes.map(({ id, seen, at: seenAt }) => {
        const news = candidates.find(
          (each) => (each.truths ?? [each.seen]).includes(seen) && isAt(seenAt, each.at),
        );
        return news && Object.assign(news, { id, seen });
      });
    // A notice of several expiries bears the time of only one of them.
    if (type === 'expired' && !message.reminder) {
      const sendable = candidates.filter(
        ({ untrue, snoozedUntil }) => !untrue && !(message.arrivedAt < snoozedUntil),
      );
      const required = sendable.find(({ isOptional }) => !isOptional);
      return [required ?? sendable.find((news) => isAt(at, news.at)) ?? sendable[0] ?? candidates[0]];
    }
    return [candidates.findLast((news) => isAt(at, news.at))];
  }

  #expectTrueOutlook({ type, text, reminder }, { watching }, { title, isActive, expiresAt }) {
    if (type !== 'reminder' || watching !== undefined)
      assert.equal(watching, isActive, `"watching" is untrue of ${title}`);
    if ((reminder?.type ?? type) === 'expired') return;
    const [goesOn, hasEnded] = [/Still watched/.test(text), /No longer watched/.test(text)];
    assert(isActive ? !hasEnded : !goesOn, `the text is untrue of whether ${title} is watched`);
    if (type === 'triggered' || type === 'recovered')
      assert(goesOn || hasEnded, 'the text does not say what comes next');
    if (goesOn)
      assert(text.includes(minuteOf(expiresAt)), `${title} is watched until ${minuteOf(expiresAt)}`);
  }

  #expectWholeTruth({ type, text }, { seen }, news) {
    if (type === 'triggered') assert(seen.startsWith(news.seen), `${news} is of ${news.seen}, not ${seen}`);
    if (type === 'triggered' && news.needsCaveat)
      assert(text.includes(news.rival.title), `${news} has no caveat, though its unless had happened`);
    if (type === 'reminder') return;
    for (const name of news.alongside?.slice(0, 3) ?? [])
      assert(text.includes(name), `${news} does not name the lookalike ${name}`);
    if (news.wasUnchecked)
      assert.match(text, /(not|never) (been |be )?checked/i, `${news} hides that nobody looked`);
    for (const maybe of (news.names ?? [])
      .filter(({ isConfirmable, untrue }) => isConfirmable && !untrue)
      .slice(-3))
      assert(
        maybe.seen === undefined || text.includes(maybe.seen),
        `${news} does not name the maybe ${maybe.seen}`,
      );
  }
}
