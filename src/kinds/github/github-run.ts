import { keyed, Problem } from '../../core/errors.js';
import { field, required, type Field, type Values } from '../../core/fields.js';
import { quoted } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { failedNames, unfinished, type Schemas } from '../../services/github/checks.js';
import { Github, present, type Cache } from '../../services/github/client.js';
import { REPO } from '../../services/github/pull.js';
import {
  fileOf,
  isCi,
  isOnBranch,
  latestPushRuns,
  newestOfEach,
  runsOn,
  toRun,
  workflowAndEvent,
  type Run,
} from '../../services/github/runs.js';
import { defineKind, exactlyOne, type Answer, type Context, type Unchecked } from '../kind.js';
import { GITHUB_PACE } from './github-pr.js';

// Scripts may give a run's id as a number or as a string.
const runId: Field<number | string> = {
  form: 'integer',
  schema: { description: 'The id of one run', type: ['integer', 'string'], minimum: 1, pattern: '^\\d+$' },
};

const fields = {
  repo: required(field.text('The repository, as owner/repo', { pattern: `^${REPO}$` })),
  run_id: runId,
  branch: {
    ...field.text("All runs of the branch's head commit; a watcher that fires again follows the branch"),
    excludes: 'run_id',
  },
  workflow: field.text('With branch: only the workflow of this name or file name'),
  fails: field.flag('With branch: follow the branch, and tell only of failures'),
};
type Config = Values<typeof fields>;

interface Memory {
  cache: Cache;
  /** The commit that the watcher is pinned to, if it does not follow the branch. */
  commit?: string;
  /** The head, and earlier heads whose runs have not ended, each with the attempts that have been dealt with. */
  followed?: Record<string, string[]>;
}

/** Each earlier head costs a request at every check, and a run that awaits approval may never end. */
const MOST_FOLLOWED = 5;

function isNamed({ name, file }: { name: string; file: string }, typed: string): boolean {
  const stem = (text: string) => fileOf(text.trim().toLowerCase()).replace(/\.ya?ml$/, '');
  return name.toLowerCase() === typed.trim().toLowerCase() || stem(file) === stem(typed);
}

/** Throws if the workflow does not exist or is disabled, since such a workflow will never start. */
async function requireWorkflow(github: Github, repo: string, typed: string): Promise<void> {
  const workflows = await github
    .all(`/repos/${repo}/actions/workflows`, (body: { workflows: Schemas['workflow'][] }) =>
      body.workflows.map(({ name, path, state }) => ({ name, file: fileOf(path), state })),
    )
    .catch((error: unknown) => {
      if (error instanceof Problem && error.category === 'not_found') return undefined;
      throw error;
    });
  if (!workflows) return;
  const named = workflows.filter((each) => isNamed(each, typed));
  if (named.length === 0) {
    const names = workflows.map(({ name, file }) => `${name} (${file})`).join(', ') || 'none';
    throw new Problem(
      'not_found',
      `${repo} has no workflow ${quoted(typed)}. It has: ${names}`,
      'Correct it with: watchers edit ID --workflow NAME',
    );
  }
  if (named.every(({ state }) => state?.startsWith('disabled')))
    throw new Problem(
      'disabled',
      `the workflow ${quoted(typed)} of ${repo} is disabled`,
      'Enable it on GitHub.',
    );
}

function headOf(github: Github, repo: string, branch: string): Promise<string> {
  const name = branch.split('/').map(encodeURIComponent).join('/');
  return github.one(`/repos/${repo}/branches/${name}`, (body: Schemas['branch-with-protection']) =>
    present(body.commit.sha),
  );
}

/** Picks the runs that test the branch's commit. A named workflow with no such run counts whatever event started it. */
function watchedRuns(all: readonly Run[], branch: string, workflow: string | undefined): Run[] {
  const runs = all.filter(
    (run) => isOnBranch(run, branch) && (workflow === undefined || isNamed(run, workflow)),
  );
  const meant = workflow === undefined || runs.some(isCi) ? runs.filter(isCi) : runs;
  return newestOfEach(meant, workflowAndEvent);
}

/** The answer for runs that have all ended. */
function verdictOn(runs: readonly Run[]): Answer<Memory> {
  const failed = failedNames(runs);
  const { conclusion, url } =
    runs.find((run) => failedNames([run]).length > 0) ??
    runs.find((run) => run.conclusion === 'success') ??
    present(runs[0]);
  return {
    yes: true,
    seen: runs.map((run) => `${run.name}: ${run.conclusion} ${run.url}`).join('\n'),
    outcome: failed.length > 0 ? `Did not pass: ${failed.join(', ')}` : undefined,
    url,
    data: { conclusion, url, failed_runs: failed, head_sha: runs[0]?.commit },
  };
}

/** Reads the runs that count on a commit, and says why they are not finished, if they are not. */
async function ciOf(github: Github, { repo, branch = '', workflow }: Config, commit: string, now: Instant) {
  const runs = watchedRuns(await runsOn(github, repo, commit), branch, workflow);
  if (runs.length === 0 && workflow !== undefined) await requireWorkflow(github, repo, workflow);
  // The wait for more runs to register applies only when all the branch's workflows are watched.
  return { runs, waiting: unfinished(runs, 'runs', workflow === undefined ? now : Infinity) };
}

async function checkPinned(github: Github, config: Config, before: Memory | undefined, now: Instant) {
  const { repo, run_id, branch } = config;
  const memory: Memory = { cache: github.cache };
  let ci: { runs: Run[]; waiting: string | undefined };
  if (branch === undefined) {
    const runs = [await github.one(`/repos/${repo}/actions/runs/${run_id}`, toRun)];
    ci = { runs, waiting: unfinished(runs, 'runs', Infinity) };
  } else {
    memory.commit = before?.commit ?? (await headOf(github, repo, branch));
    ci = await ciOf(github, config, memory.commit, now);
  }
  return { ...(ci.waiting ? { yes: false, seen: `${repo}: ${ci.waiting}` } : verdictOn(ci.runs)), memory };
}

/** A run that is started again keeps its id, and gets a new start. */
const attemptOf = ({ id, startedAt }: Run) => `${id} ${startedAt}`;

/** While a new head has no result, as after `[skip ci]`, the last commit that was tested since `since` says how the branch stands. */
async function overtakenBy(head: string, github: Github, config: Config, since: Instant): Promise<string[]> {
  const { repo, branch = '', workflow } = config;
  const runs = (await latestPushRuns(github, repo, branch)).filter(
    (run) => Date.parse(run.startedAt) > since && (workflow === undefined || isNamed(run, workflow)),
  );
  const hasResult = runs.some(({ commit, conclusion }) => commit === head && conclusion !== null);
  const last = runs.find(({ commit }) => commit !== head);
  return last && !hasResult ? [last.commit] : [];
}

/** Tells of the runs that have ended on the branch's head, and on the earlier heads that were still running. */
async function checkBranch(
  github: Github,
  config: Config,
  before: Memory | undefined,
  { now, isStillTrue, lastCheckedAt = now }: Context<Config, Memory>,
): Promise<Answer<Memory>> {
  const { repo, branch = '', fails } = config;
  const head = await headOf(github, repo, branch);
  const known = before?.followed ?? (before?.commit ? { [before.commit]: [] } : {});
  const unseen = before && !(head in known) ? await overtakenBy(head, github, config, lastCheckedAt) : [];
  const earlier = [...new Set([...Object.keys(known), ...unseen])].filter((commit) => commit !== head);
  const followed: Memory['followed'] = {};
  const news: Run[][] = [];
  let seen = '';
  for (const commit of [...earlier.slice(-MOST_FOLLOWED), head]) {
    const { runs, waiting } = await ciOf(github, config, commit, now);
    // A watcher that fired while it was pinned to this commit has told of these runs.
    const told = isStillTrue && commit === before?.commit ? runs.map(attemptOf) : (known[commit] ?? []);
    if (commit === head || (waiting && runs.length > 0))
      followed[commit] = waiting ? told : runs.map(attemptOf);
    seen = waiting ?? runs.map(({ name, conclusion }) => `${name}: ${conclusion}`).join(', ');
    // Many workflows cancel a commit's run when the next commit comes, which says nothing about either commit.
    const counted = runs.filter(({ conclusion }) => commit === head || conclusion !== 'cancelled');
    const untold = counted.filter((run) => !told.includes(attemptOf(run)));
    if (!waiting && (fails ? failedNames(untold) : untold).length > 0) news.push(counted);
  }
  const memory = { cache: github.cache, followed };
  if (news.length === 0) return { yes: false, seen: `${repo} ${branch}: ${seen}`, memory };
  return { ...verdictOn(news.reverse().flat()), fresh: true, memory };
}

/** A watcher for failures follows the branch too, since a commit that passes would leave it nothing to wait for. */
const followsBranch = ({ branch, fails }: Unchecked<Config>, repeats: boolean) =>
  branch !== undefined && (repeats || Boolean(fails));

export const githubRun = defineKind<typeof fields, Memory>({
  summary: 'a GitHub Actions run ended',
  example: 'acme/shop --branch main --then "Deploy it if it passed."',
  fields,
  facts: (config) => ({
    ...GITHUB_PACE,
    picksAtArming: { once: !followsBranch(config, false), repeating: !followsBranch(config, true) },
  }),
  title: ({ repo, run_id, branch, fails }) =>
    `CI of ${repo} ${branch ?? `run ${run_id}`} ${fails ? 'failed' : 'ended'}`,
  whyInvalid(config) {
    const problem = exactlyOne(config, 'run_id', 'branch');
    if (problem || config.branch) return problem;
    if (config.workflow) return keyed`{workflow} needs {branch}. A {run_id} names its workflow already.`;
    return config.fails
      ? keyed`{fails} needs {branch}. The message about one run says whether it passed.`
      : undefined;
  },
  async check(config, before, context) {
    const github = new Github(context, before?.cache);
    const answer = followsBranch(config, context.repeats)
      ? await checkBranch(github, config, before, context)
      : await checkPinned(github, config, before, context.now);
    return { ...answer, pace: github.pace };
  },
});
