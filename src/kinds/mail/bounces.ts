import { cut, oneLine } from '../../core/text.js';
import type { DeliveryReport } from '../../services/mail/delivery-report.js';
import type { Mail } from '../../services/mail/mail.js';
import type { Answer } from '../kind.js';
import type { Memory } from './memory.js';

export interface Bounce {
  mail: Mail;
  report: DeliveryReport;
  /** The bounce is of a later mail in the thread, so the first mail may well have arrived. */
  isOfChaser: boolean;
}

function describe({ mail, report, isOfChaser }: Bounce, awaited: readonly string[]): string {
  const known = report.failed.filter((address) => awaited.includes(address));
  const failed = [...new Set(known.length > 0 ? known : report.failed)].join(', ');
  const what = failed ? `could not be delivered to ${failed}` : report.isDelayed ? 'is delayed' : 'bounced';
  return cut(
    oneLine(`your ${isOfChaser ? 'later ' : ''}mail ${what}: ${report.reason ?? mail.subject}`),
    400,
  );
}

/**
 * Records new bounces of the user's mail. The watcher ends once delivery has failed to everybody whose reply is
 * awaited.
 */
export function judgeBounces(
  bounces: readonly Bounce[],
  awaited: readonly string[],
  memory: Memory,
): { end?: Answer<Memory>; reports: NonNullable<Answer['reportOnce']> } {
  if (bounces.length === 0) return { reports: [] };
  const failed = [
    ...(memory.undelivered ?? []),
    ...bounces.flatMap(({ report, isOfChaser }) => (isOfChaser ? [] : report.failed)),
  ];
  const undelivered = awaited.filter((address) => failed.includes(address));
  const left = awaited.filter((address) => !failed.includes(address));
  memory.undelivered = undelivered;
  const lines = bounces.map((bounce) => describe(bounce, awaited));
  if (left.length > 0) {
    const fix = `Read the report in your mailbox. The mail may still reach ${left.join(' or ')}.`;
    return { reports: lines.map((detail) => ({ category: 'bounce', detail, fix })) };
  }
  const seen = lines.join('\n');
  return {
    end: { yes: true, ends: 'triggered', outcome: 'bounced', seen, data: { undelivered } },
    reports: [],
  };
}
