/** What should happen, in as few words as possible. It shares no code with the product, and knows nothing of files. */
export class Model {
  watchers = [];
  /** "triggered w-1", once for each time. */
  happened = [];
  vanished = [];
  closedLoops = new Set();

  get active() {
    return this.watchers.filter(({ status }) => status === 'active');
  }

  /** What a sweep that runs to its end makes of a watcher. */
  afterSweep({ status, expiresAt }, now, sawYes) {
    if (status !== 'active') return status;
    if (expiresAt <= now) return 'expired';
    return sawYes ? 'triggered' : 'active';
  }

  becomes(watcher, status) {
    if (status !== watcher.status && (status === 'triggered' || status === 'expired'))
      this.happened.push(`${status} ${watcher.id}`);
    watcher.status = status;
  }

  cancel(watcher) {
    if (watcher.status === 'active') watcher.status = 'cancelled';
  }

  closeLoop(loop) {
    this.closedLoops.add(loop);
    for (const watcher of this.watchers) if (watcher.loop === loop) this.cancel(watcher);
  }

  /** An old copy of the registry changes nothing, except that it lacks the newer watchers. */
  restore(ids) {
    for (const watcher of this.watchers.filter(({ id }) => !ids.includes(id))) {
      if (watcher.status === 'active') this.vanished.push(watcher.id);
      watcher.status = 'gone';
    }
  }
}
