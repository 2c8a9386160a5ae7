import { expect, test } from 'vitest';
import { checkRun, github, jobOf, remark, workflowRun } from '../support/github.js';
import { TestHome } from '../support/home.js';

const run = (id, conclusion, more) => workflowRun(id, 'ci', 'abc1234', conclusion, { name: 'CI', ...more });
const green = { context: 'cla', state: 'success', updated_at: '2020-01-01T00:00:00Z' };
const app = (id, conclusion) =>
  checkRun('scan', conclusion, undefined, { id, app: { slug: 'scanner' }, check_suite: { id } });
const [cancelled, failed, passed] = [run(1, 'cancelled'), run(1, 'failure'), run(2, 'success')];

async function setUp(kind, config, token = 'token = "a-classic-token"') {
  const repo = await github();
  const t = new TestHome(repo.config + token);
  t.registry = [t.handWritten('w-1', kind, config)];
  return { repo, t };
}

/** Each row is a name, what GitHub has, the answer, and words of what was seen. */
async function expectAnswers(kind, config, rows) {
  const { repo, t } = await setUp(kind, config);
  for (const [name, state, answer, words] of rows) {
    Object.assign(repo, { runs: [], checks: [], statuses: [], forbidden: undefined }, state);
    const { answer: given, outcome, seen } = await t.json('check', 'w-1');
    expect([outcome ? 'failed' : given, seen], name).toEqual([answer, expect.stringContaining(words)]);
  }
}

test('checks_pass goes by the newest run of each name, workflow and event @long', async () => {
  const [queued, other] = [run(2, null), run(2, 'success', { event: 'pull_request' })];
  const nightly = run(3, 'failure', { event: 'schedule' });
  await expectAnswers('github_pr', { pr: 'acme/shop#12', when: 'checks_pass' }, [
    [
      'unapproved',
      { statuses: [green], runs: [run(1, 'action_required')] },
      'not_yet',
      'approval to run: CI',
    ],
    [
      'never started',
      { statuses: [green], runs: [run(1, 'startup_failure')] },
      'failed',
      'CI (failed to start)',
    ],
    ['queued', { statuses: [green], runs: [queued] }, 'not_yet', '1 of 2'],
    ['between jobs', { runs: [queued], checks: [jobOf(queued, 'build', 'success')] }, 'not_yet', '1 of 2'],
    [
      'run again',
      { runs: [cancelled, queued], checks: [jobOf(cancelled, 'test', 'cancelled')] },
      'not_yet',
      '1 of 1',
    ],
    [
      'passed since',
      {
        runs: [failed, passed],
        checks: [jobOf(passed, 'test', 'success'), jobOf(failed, 'test', 'failure')],
      },
      'yes',
      'passed (1)',
    ],
    [
      'another event',
      { runs: [failed, other], checks: [jobOf(other, 'test', 'success'), jobOf(failed, 'test', 'failure')] },
      'failed',
      'test',
    ],
    [
      'scheduled',
      {
        runs: [passed, nightly],
        checks: [jobOf(passed, 'test', 'success'), jobOf(nightly, 'soak', 'failure')],
      },
      'yes',
      'passed (1)',
    ],
    ['another app', { checks: [app(2, 'success'), app(1, 'failure')] }, 'yes', 'passed (1)'],
    ['no check runs', { runs: [failed], forbidden: /check-runs/ }, 'failed', 'may not read check runs'],
    [
      'no CI in sight',
      { statuses: [green], forbidden: /check-runs|actions/ },
      'could_not_check',
      'may not read',
    ],
  ]);
});

test('checks_pass counts the events that GitHub counts @long', () => {
  const beside = (conclusion, more, { hasJob = true } = {}) => {
    const other = workflowRun(3, 'other', 'abc1234', conclusion, more);
    const jobs = hasJob ? [jobOf(other, 'extra', conclusion)] : [];
    return { runs: [passed, other], checks: [jobOf(passed, 'test', 'success'), ...jobs] };
  };
  const scan = {
    event: 'dynamic',
    path: 'dynamic/github-code-scanning/codeql',
    head_branch: 'refs/pull/12/head',
  };
  const dependabot = { event: 'dynamic', path: 'dynamic/dependabot/dependabot-updates' };
  return expectAnswers('github_pr', { pr: 'acme/shop#12', when: 'checks_pass' }, [
    ['deployment', beside('failure', { event: 'deployment' }), 'failed', 'extra'],
    ['its status', beside('failure', { event: 'deployment_status' }), 'failed', 'extra'],
    ['failed scan', beside('failure', scan), 'failed', 'extra'],
    ['running scan', beside(null, scan), 'not_yet', '1 of 2'],
    ['queued scan', beside(null, scan, { hasJob: false }), 'not_yet', '1 of 2'],
    ['Dependabot', beside('failure', dependabot), 'yes', 'passed (1)'],
    ['by hand', beside('failure', { event: 'workflow_dispatch' }), 'yes', 'passed (1)'],
  ]);
});

test("a branch's CI is its own newest runs @long", () =>
  expectAnswers('github_run', { repo: 'acme/shop', branch: 'main' }, [
    ['scheduled', { runs: [passed, run(3, 'failure', { event: 'schedule' })] }, 'yes', 'CI: success'],
    ['other branch', { runs: [passed, run(3, 'failure', { head_branch: 'next' })] }, 'yes', 'CI: success'],
    ['replaced', { runs: [passed, cancelled] }, 'yes', 'CI: success'],
    ['unapproved', { runs: [run(1, 'action_required')] }, 'not_yet', 'approval'],
  ]));

test('a workflow is found by its name or file, and a name that none has is a problem @long', () => {
  const workflows = [{ name: 'Tests', path: '.github/workflows/tests.yml', state: 'active' }];
  const path = '.github/workflows/ci.yaml@refs/heads/main';
  return expectAnswers('github_run', { repo: 'acme/shop', branch: 'main', workflow: 'ci' }, [
    ['not started', {}, 'not_yet', 'no runs yet'],
    ['name', { runs: [run(1, 'success', { path: 'x.yml' })] }, 'yes', 'success'],
    ['file', { runs: [run(1, 'success', { name: 'Build', path })] }, 'yes', 'success'],
    ['unknown', { workflows }, 'could_not_check', 'It has: Tests (tests.yml)'],
  ]);
});

test('activity goes on with a token that may not read check runs, and doctor says so @long', async () => {
  const { repo, t } = await setUp('github_pr', { pr: 'acme/shop#12', when: 'activity' });
  repo.forbidden = /check-runs/;
  expect(await t.told()).toEqual([]);
  expect(await t.json('doctor', '--this-environment')).toContainEqual(
    expect.objectContaining({ check: 'w-1', status: 'warning', detail: 'the token may not read check runs' }),
  );
  repo.comments.push(remark('ann'));
  expect(await t.told()).toEqual(['triggered w-1']);
});

test('a stored list of failing checks that has a replaced run in it is no news', async () => {
  const { repo, t } = await setUp('github_pr', { pr: 'acme/shop#12', when: 'activity' });
  Object.assign(repo, {
    runs: [failed, passed],
    checks: [jobOf(passed, 'test', 'success'), jobOf(failed, 'test', 'failure')],
  });
  await t.sweep();
  const { _state } = t.entry('w-1');
  Object.assign(_state.memory.activity, { failing: ['test'], unread: undefined });
  t.editByHand('w-1', { _state });
  expect([await t.told(), await t.told()]).toEqual([[], []]);
});

test("with no token a waiter keeps to the hour's allowance, whatever its cadence", async () => {
  const { repo, t } = await setUp('github_pr', { pr: 'acme/shop#12' }, '');
  t.editByHand('w-1', { cadence_minutes: 0.002 });
  expect((await t.run('wait', 'w-1', '--timeout', '2s')).code).toBe(124);
  expect(repo.site.requests.length).toBeLessThanOrEqual(2);
});
