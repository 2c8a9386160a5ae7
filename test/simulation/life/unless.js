/** Cancels each watcher whose `unless` has fired. */
export function cancelSuperseded(watchers, now) {
  for (const watcher of watchers.filter(({ rival }) => rival?.hasEverFired)) {
    watcher.cancel(now);
    // A watcher that has ended already stops nagging too, and a late notice that it still owes is dropped.
    for (const news of watcher.all('triggered', 'late', 'expired')) if (news.nag) news.isVague = true;
    for (const news of watcher.all('late')) news.excuse();
    // What was waiting for this answer is either dropped, or goes and says so.
    const waiting = watcher.news.filter(({ isInDoubt, takenAt }) => isInDoubt && !takenAt);
    // Dropping one cancels even a watcher that had ended, and with it the reminders of its earlier news.
    if (waiting.length > 0) for (const news of watcher.news) news.isVague = true;
    for (const news of waiting) Object.assign(news, { isOptional: true, isInDoubt: false });
  }
}

/** News that comes while nobody can tell whether its `unless` has happened may wait an hour, and must not hide the doubt. */
export function weighDoubt(news, now) {
  const { rival } = news.watcher;
  if (!rival || rival.answeredAt === now) return;
  const needsCaveat = rival.status !== 'cancelled' && rival.hasReallyHappened;
  Object.assign(news, { rival, isInDoubt: true, needsCaveat });
}

/** A later answer that does not fire settles the doubt. */
export function settleDoubts({ rival, news }, now) {
  if (!rival || rival.hasEverFired || rival.answeredAt !== now) return;
  for (const each of news) Object.assign(each, { isInDoubt: false, needsCaveat: false });
}
