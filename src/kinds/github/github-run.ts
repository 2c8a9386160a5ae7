import { Problem } from '../../core/errors.js';
import { type Field, field, required } from '../../core/fields.js';
import { quoted } from '../../core/text.js';
import { failedNames, type Schemas, unfinished } from '../../services/github/checks.js';
import { type Cache, Github, present } from '../../services/github/client.js';
import { REPO } from '../../services/github/pull.js';
import {
  fileOf,
  isCi,
  isOnBranch,
  newestOfEach,
  type Run,
  runsOn,
  toRun,
  workflowAndEvent,
} from '../../services/github/runs.js';
import { defineKind, exactlyOne } from '../kind.js';
import { GITHUB_PACE } from './github-pr.js';

// Scripts may give a run's id as a number or as a string.
const runId: Field<number | string> = {
  form: 'integer',
  schema: { description: 'One run', type: ['integer', 'string'], minimum: 1, pattern: '^\\d+$' },
};

const fields = {
  repo: required(field.text('owner/repo', { pattern: `^${REPO}$` })),
  run_id: runId,
  branch: field.text("All runs of the branch's head commit, as it was when the watcher was armed"),
  workflow: field.text('With branch: only the workflow of this name or file name'),
};

interface Memory {
  cache: Cache;
  commit?: string;
}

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

export const githubRun = defineKind<typeof fields, Memory>({
  summary: 'a GitHub Actions run ended',
  example: 'acme/shop --branch main --escalate "Deploy it if it passed."',
  fields,
  ...GITHUB_PACE,
  title: ({ repo, run_id, branch }) => `CI of ${repo} ${branch ?? `run ${run_id}`} ended`,
  picksAtArming: true,
  alternatives: [['run_id', 'branch']],
  whyInvalid: (config) =>
    exactlyOne(config, 'run_id', 'branch') ??
    (config.workflow && !config.branch
      ? 'workflow needs branch. A run_id names its workflow already.'
      : undefined),
  async check({ repo, run_id, branch, workflow }, before, context) {
    const github = new Github(context, before?.cache);
    const memory: Memory = { cache: github.cache };
    let runs: Run[];
    if (branch === undefined) runs = [await github.one(`/repos/${repo}/actions/runs/${run_id}`, toRun)];
    else {
      memory.commit = before?.commit ?? (await headOf(github, repo, branch));
      runs = watchedRuns(await runsOn(github, repo, memory.commit), branch, workflow);
      if (runs.length === 0 && workflow !== undefined) await requireWorkflow(github, repo, workflow);
    }
    // The wait for more runs to register applies only when all the branch's workflows are watched.
    const waiting = unfinished(
      runs,
      'runs',
      branch === undefined || workflow !== undefined ? Infinity : context.now,
    );
    if (waiting) return { yes: false, seen: `${repo}: ${waiting}`, memory, pace: github.pace };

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
      memory,
      pace: github.pace,
    };
  },
});
