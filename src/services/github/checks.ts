import type { components } from '@octokit/openapi-types';
import { SECOND } from '../../core/duration.js';
import type { Instant } from '../../core/time.js';

export type Schemas = components['schemas'];

/** A check run, a commit status or a workflow run. */
export interface CiCheck {
  name: string;
  /** The check's result, or null while the check runs. */
  conclusion: string | null;
  endedAt: string | null;
  url?: string;
  /** The check will not run until somebody approves it. */
  awaitsApproval?: true;
}

/** How long to wait after the last check ends. A quick workflow can finish before a slow one has registered. */
const SETTLING = 30 * SECOND;
/** Any other conclusion is a failure, including those that GitHub has yet to invent. */
const PASSING = ['success', 'neutral', 'skipped'];

export function failedNames(checks: readonly CiCheck[]): string[] {
  return [
    ...new Set(
      checks
        .filter(({ conclusion }) => conclusion !== null && !PASSING.includes(conclusion))
        .map(({ name }) => name),
    ),
  ].sort();
}

/** When the last failure ended, which tells a run that was started again and has failed again. */
export const lastFailedAt = (checks: readonly CiCheck[]) =>
  checks
    .flatMap((check) => (failedNames([check]).length > 0 ? (check.endedAt ?? []) : []))
    .sort()
    .at(-1);

export const failedRuns = (checks: readonly CiCheck[]) =>
  checks.flatMap((check) =>
    check.url && failedNames([check]).length > 0 ? { name: check.name, url: check.url } : [],
  );

/** Says why the checks do not count as finished, or gives undefined if they do. */
export function unfinished(checks: readonly CiCheck[], noun: string, now: Instant): string | undefined {
  if (checks.length === 0) return `no ${noun} yet`;
  const unapproved = checks.filter(({ awaitsApproval }) => awaitsApproval).map(({ name }) => name);
  if (unapproved.length > 0) return `awaiting approval to run: ${[...new Set(unapproved)].join(', ')}`;
  const running = checks.filter(({ conclusion }) => conclusion === null).length;
  if (running > 0) return `${running} of ${checks.length} ${noun} not finished`;
  return checks.some(({ endedAt }) => now - Date.parse(endedAt ?? '') < SETTLING)
    ? `${noun} have only just ended, and more may start`
    : undefined;
}
