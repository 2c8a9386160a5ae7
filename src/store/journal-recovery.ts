import { digest } from '../core/ids.js';
import { count } from '../core/text.js';
import { stamp } from '../core/time.js';
import type { Checkpoint } from './checkpoint.js';
import { type JournalRecord, type RecordBody, reportOnce, type Revision } from './journal-records.js';
import { mayHaveArrived, type OpenEvent } from './journal-summary.js';

function recordsOf({ event, progress, released }: OpenEvent): RecordBody[] {
  const events = [event.id];
  const sends = progress.flatMap((each): RecordBody[] => {
    const { channel, recipient, message, taken, lastFailure } = each;
    const send = { channel, recipient, message, events };
    if (taken) return [{ type: 'receipt', ...send }];
    const attempt: RecordBody = { type: 'attempt', ...send };
    // Without its failure, a channel that is down would look well for as long as quiet hours keep it from being tried.
    if (lastFailure)
      return [attempt, { type: 'failure', ...send, ...lastFailure, in_doubt: mayHaveArrived(each) }];
    return mayHaveArrived(each) ? [attempt] : [];
  });
  const release: RecordBody[] =
    released && released !== 'muted' ? [{ type: released === 'printed' ? 'printed' : 'ack', events }] : [];
  return [{ type: 'event', event }, ...sends, ...release];
}

/** What the user asked for, and the days and dates that have had their message. */
function recordsOfChoices({
  summary: { pausedUntil, digestDay, followUps, openEvents, followed },
}: Checkpoint): RecordBody[] {
  const records: RecordBody[] = [];
  if (pausedUntil > 0) records.push({ type: 'paused', until: stamp(pausedUntil) });
  if (followed.size > 0) records.push({ type: 'followed', mails: [...followed.keys()] });
  if (digestDay) records.push({ type: 'digested', day: digestDay });
  for (const { event, snoozedUntil, heardAt = 0 } of followUps.values()) {
    const until = snoozedUntil ?? (openEvents.has(event.id) ? undefined : heardAt + (event.nag ?? 0));
    if (until !== undefined) records.push({ type: 'snoozed', event, until: stamp(until) });
  }
  return records;
}

/** For a journal that no longer has what the checkpoint was made from: the records that put back what was still open. */
export class Recovery {
  readonly #missing: Map<string, OpenEvent>;
  readonly #revisions: Map<string, Revision>;
  readonly #key: string;
  #isDone = false;

  constructor(
    private readonly checkpoint: Checkpoint,
    private readonly file: string,
  ) {
    this.#missing = new Map(checkpoint.summary.openEvents);
    this.#revisions = new Map(checkpoint.summary.revisions);
    this.#key = `journal-lost:${digest(JSON.stringify(checkpoint.position))}`;
  }

  /** Is given each record that the journal does have. Another process may have made the repair already. */
  hear(record: JournalRecord): void {
    if (record.type === 'event') this.#missing.delete(record.event.id);
    const mark = 'mark' in record ? record.mark : undefined;
    const known = mark && this.#revisions.get(mark.key);
    if (known && (mark.born > known.born || (mark.state.rev ?? 0) >= (known.state.rev ?? 0)))
      this.#revisions.delete(mark.key);
    if (record.type === 'remark' && record.trouble.key === this.#key) this.#isDone = true;
  }

  get records(): RecordBody[] {
    if (this.#isDone) return [];
    const { size } = this.#missing;
    const saved =
      size > 0
        ? ` ${count(size, 'message')} that ${size === 1 ? 'was' : 'were'} still owed will be sent.`
        : '';
    return [
      ...Array.from(this.#revisions, ([watcher, mark]): RecordBody => ({ type: 'noted', watcher, mark })),
      ...[...this.#missing.values()].flatMap(recordsOf),
      ...recordsOfChoices(this.checkpoint),
      ...Array.from(this.checkpoint.summary.unreported.values(), reportOnce),
      reportOnce({
        key: this.#key,
        category: 'journal',
        detail: `${this.file} was deleted, cut short or replaced, and some history is gone.${saved}`,
        fix: 'Find out what did it. Compare `watchers list --all` with `watchers inbox`.',
      }),
    ];
  }
}
