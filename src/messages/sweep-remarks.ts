import type { SweepReport } from '../core/reports.js';
import { count } from '../core/text.js';

const MOST_LISTED = 20;

/** The lines that a sweep logs about its report. */
export function remarksOn(report: SweepReport): string[] {
  const problems = [
    ...report.invalid.map(({ id, error }) => `${id} is invalid: ${error}`),
    ...report.failed.map(({ id, error }) => `${id} could not be checked: ${error}`),
  ];
  return [
    ...(report.skipped ? ['Another sweep is running.'] : []),
    ...report.errors,
    ...problems.slice(0, MOST_LISTED),
    ...(problems.length > MOST_LISTED
      ? [`…and ${problems.length - MOST_LISTED} more. See: watchers list`]
      : []),
    ...report.unsent.map(({ to, error }) => `Could not send to ${to}: ${error}`),
    ...(report.unreached > 0
      ? [`The deadline passed with ${count(report.unreached, 'watcher')} unchecked. They go first next time.`]
      : []),
    ...new Set(report.held?.map(({ to, why }) => `Held for ${to}: ${why}`)),
    ...(report.dry_run
      ? [
          `Dry run: ${report.checked} checked, ${count(report.messages.length, 'event')} to send. Nothing was saved or sent.`,
        ]
      : []),
  ];
}
