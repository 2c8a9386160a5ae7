import { groupBy } from '../../core/values.js';
import { type CiCheck, type Schemas } from './checks.js';
import { type Github, present } from './client.js';

/** One run of an Actions workflow. */
export interface Run extends CiCheck {
  id: number;
  url: string;
  file: string;
  /** A run that an older version cached has no path. */
  path?: string;
  commit: string;
  branch: string | null;
  event: string | null;
  /** The id of the check suite that holds this run's jobs. */
  suite: number | null;
  startedAt: string;
}

/** The events that test a commit. A run started by a schedule or an issue comment merely uses the newest commit. */
const CI_EVENTS = /^(push|pull_request.*|merge_group|workflow_run|workflow_dispatch)$/;

/** A run's `path` may end in the ref that it was read from: `.github/workflows/ci.yml@refs/heads/main`. */
export const fileOf = (path = '') =>
  path
    .replace(/(?<=\.ya?ml)@.*/, '')
    .split('/')
    .pop() ?? '';

export function toRun(body: Schemas['workflow-run']): Run {
  const awaitsApproval =
    body.conclusion === 'action_required' || /^(action_required|waiting)$/.test(body.status ?? '');
  return {
    id: Number(body.id),
    name: body.name ?? 'workflow',
    conclusion:
      present(body.status) === 'completed' && !awaitsApproval ? (body.conclusion ?? 'unknown') : null,
    ...(awaitsApproval && { awaitsApproval }),
    endedAt: body.updated_at,
    url: body.html_url,
    file: fileOf(body.path),
    path: body.path,
    commit: body.head_sha,
    branch: body.head_branch ?? null,
    event: body.event ?? null,
    suite: body.check_suite_id === undefined ? null : Number(body.check_suite_id),
    startedAt: body.run_started_at ?? body.created_at ?? '',
  };
}

/** Lists every workflow run on a commit, for any event and any branch. */
export async function runsOn(github: Github, repo: string, commit: string): Promise<Run[]> {
  const runs = await github.all(
    `/repos/${repo}/actions/runs?head_sha=${commit}`,
    (body: { workflow_runs: Schemas['workflow-run'][] }) => body.workflow_runs.map(toRun),
  );
  return runs.filter((run) => run.commit === commit);
}

/** Lists the latest runs that pushes to a branch have started, the newest first. */
export async function latestPushRuns(github: Github, repo: string, branch: string): Promise<Run[]> {
  const runs = await github.one(
    `/repos/${repo}/actions/runs?event=push&branch=${encodeURIComponent(branch)}`,
    (body: { workflow_runs: Schemas['workflow-run'][] }) => body.workflow_runs.map(toRun),
  );
  return runs.toSorted((a, b) => b.id - a.id);
}

export const isCi = ({ event }: Run) => event === null || CI_EVENTS.test(event);

export const isOnBranch = (run: Run, branch: string | undefined) =>
  !run.branch || !branch || run.branch === branch;

const isDeployment = ({ event }: Run) => event === 'deployment' || event === 'deployment_status';

/** CodeQL's default set-up shares the event `dynamic` with Dependabot and Pages, whose runs test nothing. */
const isCodeScan = ({ event, path, file }: Run) =>
  event === 'dynamic' && (path?.startsWith('dynamic/github-code-scanning/') ?? file === 'codeql');

/** Whether GitHub counts a run's jobs among a pull request's checks. A run that was started by hand is not counted. */
export const isPullCheck = (run: Run) =>
  (isCi(run) && run.event !== 'workflow_dispatch') || isDeployment(run) || isCodeScan(run);

/** A deployment may name a commit in place of a branch, and a code scan may run on the pull request's own ref. */
export const isOfPull = (run: Run, branch: string | undefined) =>
  isOnBranch(run, branch) || run.branch === run.commit || /^refs\/pull\/\d+\//.test(run.branch ?? '');

export const workflowAndEvent = ({ file, name, event }: Run) => `${file || name}\n${event}`;

/** Picks the item that started last in each group. An item that has not started counts as the newest. */
export function newestOfEach<T extends { id: number; startedAt: string | null }>(
  items: readonly T[],
  keyOf: (item: T) => string,
): T[] {
  const timeOf = ({ startedAt }: T) => Date.parse(startedAt ?? '') || Number.MAX_SAFE_INTEGER;
  return Array.from(groupBy(items, keyOf).values(), (group) =>
    group.reduce((newest, each) =>
      (timeOf(each) - timeOf(newest) || each.id - newest.id) > 0 ? each : newest,
    ),
  );
}
