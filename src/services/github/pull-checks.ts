import { Problem } from '../../core/errors.js';
import type { CiCheck, Schemas } from './checks.js';
import { present, type Github } from './client.js';
import type { Pull } from './pull.js';
import { isOfPull, isPullCheck, newestOfEach, runsOn, workflowAndEvent, type Run } from './runs.js';

interface CheckRun extends CiCheck {
  id: number;
  suite: number | null;
  app: string | null;
  startedAt: string | null;
}

export interface PullChecks {
  /** The checks that count towards the result, without those that a newer run has replaced. */
  checks: CiCheck[];
  /** What the token may not read, such as "check runs". */
  unread: string[];
}

export const TOKEN_FIX =
  'A fine-grained token cannot read check runs: give it read access to Actions and commit statuses, or use a classic token.';

function checkRunsOn(github: Github, repo: string, commit: string): Promise<CheckRun[]> {
  return github.all(
    `/repos/${repo}/commits/${commit}/check-runs`,
    (body: { check_runs: Schemas['check-run'][] }) =>
      body.check_runs.map(
        ({ id, name, status, conclusion, started_at, completed_at, check_suite, app, html_url }) => ({
          url: html_url ?? undefined,
          id: Number(id ?? 0),
          name,
          conclusion: present(status) === 'completed' ? (conclusion ?? 'unknown') : null,
          startedAt: started_at ?? null,
          endedAt: completed_at,
          suite: check_suite ? Number(check_suite.id) : null,
          app: app?.slug ?? null,
        }),
      ),
  );
}

function statusesOn(github: Github, repo: string, commit: string): Promise<CiCheck[]> {
  // The combined state is "pending" when there are no statuses at all, so only the list is used.
  return github.all(`/repos/${repo}/commits/${commit}/status`, (body: Schemas['combined-commit-status']) =>
    body.statuses.map(({ context, state, updated_at, target_url }) => ({
      url: target_url ?? undefined,
      name: context,
      conclusion: state === 'pending' ? null : state,
      endedAt: updated_at,
    })),
  );
}

/** Keeps the newest run of each name, workflow and event, as `gh pr checks` does. */
function currentChecks(
  checkRuns: readonly CheckRun[],
  runs: readonly Run[],
  branch: string | undefined,
): CiCheck[] {
  const bySuite = new Map(runs.filter(({ suite }) => suite !== null).map((run) => [run.suite, run]));
  const newest = newestOfEach(
    runs.filter((run) => isPullCheck(run) && isOfPull(run, branch)),
    workflowAndEvent,
  );
  const underWay = new Set(newest.filter(({ conclusion }) => conclusion === null).map(workflowAndEvent));
  const current = checkRuns.filter(({ suite }) => {
    const run = bySuite.get(suite);
    // A queued run has no jobs yet, but already replaces the jobs of the run before it.
    return !run || (isPullCheck(run) && (newest.includes(run) || !underWay.has(workflowAndEvent(run))));
  });
  const jobs = newestOfEach(current, (job) => {
    const run = bySuite.get(job.suite);
    if (run) return `${job.name}\n${workflowAndEvent(run)}`;
    const isOtherApp = job.app !== null && job.app !== 'github-actions';
    // A job whose workflow is unknown replaces only the jobs of its own suite.
    return `${job.name}\n${isOtherApp ? job.app : (job.suite ?? `#${current.indexOf(job)}`)}`;
  });
  // A workflow that awaits approval, failed to start or is between two jobs shows only as a run.
  const notShownByJobs = newest.filter((run) => {
    const itsJobs = checkRuns.filter(({ suite }) => suite !== null && suite === run.suite);
    return run.conclusion === null
      ? run.awaitsApproval || itsJobs.every(({ conclusion }) => conclusion !== null)
      : itsJobs.length === 0;
  });
  return [...jobs, ...notShownByJobs];
}

/** Collects the CI checks of a pull request's head commit from every source that the token may read. */
export async function checksOf(github: Github, repo: string, { head, branch }: Pull): Promise<PullChecks> {
  const unread: string[] = [];
  const ifAllowed = <T>(what: string, items: Promise<T[]>) =>
    items.catch((error: unknown): T[] => {
      if (!(error instanceof Problem)) throw error;
      // A server on which Actions is turned off has no runs.
      if (error.category === 'not_found' && what === 'workflow runs') return [];
      if (error.category !== 'forbidden') throw error;
      unread.push(what);
      return [];
    });
  const checkRuns = await ifAllowed('check runs', checkRunsOn(github, repo, head));
  const statuses = await ifAllowed('commit statuses', statusesOn(github, repo, head));
  const runs = await ifAllowed('workflow runs', runsOn(github, repo, head));
  return {
    checks: [...currentChecks(checkRuns, runs, branch), ...statuses],
    unread,
  };
}

export const describeUnread = (unread: readonly string[]) => `the token may not read ${unread.join(' or ')}`;
