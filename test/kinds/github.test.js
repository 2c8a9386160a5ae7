import { expect, test } from 'vitest';
import { checkRun, github, remark, workflowRun } from '../support/github.js';
import { iso, MINUTE, summary, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';

async function setUp(more = 'token = "gh-secret"') {
  const repo = await github();
  const t = new TestHome(repo.config + more);
  return { repo, t, watch: (when, ...flags) => t.add('github_pr', 'acme/shop#12', '--when', when, ...flags) };
}

const sightings = async (t) => (await t.sweep()).map(({ watchers }) => watchers[0]);

test('merged fires with the URL; closed unmerged fires too, and says so first @long', async () => {
  const { repo, t, watch } = await setUp();
  const id = await t.add('pr-merged:acme/shop:12');
  expect(await t.told()).toEqual([]);
  Object.assign(repo.pull, { state: 'closed', merged: true });
  expect(await sightings(t)).toMatchObject([{ id, outcome: null, data: { url: repo.pull.html_url } }]);
  repo.pull.merged = false;
  for (const when of ['merged', 'approved', 'checks_pass']) await watch(when);
  expect((await t.sweep()).map(({ text }) => text.split(' - ')[0])).toEqual(
    Array(3).fill('Closed without merging'),
  );
});

test("approved goes by each reviewer's latest verdict, on any page", async () => {
  const { repo, t, watch } = await setUp();
  const id = await watch('approved');
  repo.reviews = [
    remark('ann', 'APPROVED'),
    ...Array.from({ length: 120 }, () => remark('bot', 'COMMENTED')),
    remark('ann', 'CHANGES_REQUESTED'),
    remark('bob', 'APPROVED'),
  ];
  expect(await t.told()).toEqual([]);
  repo.reviews.push(remark('ann', 'APPROVED'), remark('ann', 'COMMENTED'));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('checks: none is not yet, two of one name are two, statuses count, and all done takes 30 seconds @long', async () => {
  const { repo, t, watch } = await setUp();
  const ids = [await watch('checks_pass'), await watch('checks_done')];
  expect(await t.told()).toEqual([]);
  repo.checks = [checkRun('test', 'success'), checkRun('test', null)];
  expect(await t.told()).toEqual([]);
  repo.checks[1] = checkRun('test', 'skipped');
  repo.statuses = [{ context: 'deploy', state: 'pending' }];
  expect(await t.told()).toEqual([]);
  repo.statuses = [{ context: 'deploy', state: 'success', updated_at: iso(t.now) }];
  expect(await t.told()).toEqual([]);
  t.travel(MINUTE);
  expect(await sightings(t)).toMatchObject(ids.map((id) => ({ id, outcome: null })));
});

test('a failed check ends checks_pass at once, with its name; an unknown conclusion is no pass', async () => {
  const { repo, t, watch } = await setUp();
  const [pass] = [await watch('checks_pass'), await watch('checks_done')];
  repo.checks = [checkRun('lint', 'failure'), checkRun('odd', 'something_new'), checkRun('slow', null)];
  expect(await sightings(t)).toMatchObject([
    { id: pass, outcome: 'Checks failed', seen: `acme/shop#12: failed: lint, odd ${repo.pull.html_url}` },
  ]);
});

test("activity names what changed, and ignores the token's own comments and a mergeability not yet computed @long", async () => {
  const { repo, t, watch } = await setUp();
  repo.comments = Array.from({ length: 100 }, () => remark('old'));
  await watch('activity', '--max-events', '9');
  const changes = async () => (await sightings(t)).map(({ data }) => data.changes);
  repo.pull.mergeable = null;
  repo.reviewComments.push(remark('me'));
  expect(await changes()).toEqual([]);
  repo.comments.push(remark('ann'));
  expect(await changes()).toEqual([['1 new comment by ann']]);
  repo.reviews.push(remark('bob', 'CHANGES_REQUESTED'));
  repo.reviewComments.push(remark('bob'));
  repo.checks = [checkRun('lint', 'failure')];
  Object.assign(repo.pull, { mergeable: false, draft: true, head: { sha: 'def5678' } });
  expect(await changes()).toEqual([
    [
      '1 new review comment by bob',
      '1 new review by bob',
      'head commit: abc1234 -> def5678',
      'draft: no -> yes',
      'review decision: none -> changes requested',
      'mergeable: yes -> no',
      'failing checks: lint',
    ],
  ]);
  expect(await changes()).toEqual([]);
});

test("a branch's runs are those of the commit that was its head when armed @long", async () => {
  const { repo, t } = await setUp();
  repo.runs = [workflowRun(1, 'ci', 'older00', 'failure')];
  const [all, one] = [
    await t.add('ci-status:acme/shop:main'),
    await t.add('github_run', 'acme/shop', '--branch', 'main', '--workflow', 'ci.yml'),
  ];
  expect(await t.told()).toEqual([]);
  repo.tip = 'newer00';
  repo.runs.push(workflowRun(2, 'ci', 'abc1234', 'success'), workflowRun(3, 'docs', 'abc1234', null));
  const byId = await t.add('github_run', 'acme/shop', '--run-id', '3');
  expect(await sightings(t)).toMatchObject([
    { id: one, data: { conclusion: 'success', url: repo.runs[1].html_url } },
  ]);
  repo.runs[2] = workflowRun(3, 'docs', 'abc1234', 'timed_out');
  expect(await sightings(t)).toMatchObject(
    [all, byId].map((id) => ({
      id,
      outcome: 'Did not pass: docs',
      data: { conclusion: 'timed_out', url: repo.runs[2].html_url },
    })),
  );
});

test('requests are conditional, and shared between watchers @long', async () => {
  const { repo, t, watch } = await setUp();
  await watch('merged');
  await watch('merged');
  repo.site.requests.length = 0;
  await t.ok('sweep');
  expect(repo.site.requests.map(({ status }) => status)).toEqual([304]);
});

test.each([
  ['429 with Retry-After', () => ({ status: 429, headers: { 'retry-after': '600' } }), 10],
  [
    '403 with none remaining',
    (now) => ({
      status: 403,
      headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.floor(now / 1000) + 1800) },
    }),
    30,
  ],
  [
    '403 for a secondary limit',
    () => ({ status: 403, body: '{"message":"You have exceeded a secondary rate limit"}' }),
    1,
  ],
])('throttling by %s stops all requests for as long as it says @long', async (_name, reply, minutes) => {
  const { repo, t, watch } = await setUp();
  const ids = [await watch('merged'), await t.add('github_run', 'acme/shop', '--branch', 'main')];
  repo.override = reply(t.now);
  repo.site.requests.length = 0;
  expect(await t.told()).toEqual([`could_not_check ${ids.join(' ')}`]);
  repo.override = undefined;
  t.travel((minutes - 0.7) * MINUTE);
  await t.sweep();
  expect(repo.site.requests).toHaveLength(1);
  t.travel(MINUTE);
  expect(await t.json('sweep', '--force')).toMatchObject({ checked: 2, failed: [] });
});

test("the token goes to api_url only, whatever a URL or a redirect names; a page that is not GitHub's is an error @long", async () => {
  const { repo, t } = await setUp('');
  const stranger = await webServer();
  const id = await t.add('github_pr', `${stranger.url}/acme/shop/pull/12/files`, {
    env: { GH_TOKEN: 'from-gh', GITHUB_TOKEN: 'other' },
  });
  await t.run('check', id, { env: { GITHUB_TOKEN: 'from-actions' } });
  await t.run('check', id);
  expect(repo.site.requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer from-gh',
    'Bearer from-actions',
    undefined,
  ]);
  for (const override of [
    { status: 301, headers: { location: stranger.url } },
    { body: '<p>Log in</p>' },
    { body: '{}' },
    { status: 404 },
  ]) {
    repo.override = override;
    expect(await t.answer(id)).toBe('could_not_check');
  }
  expect(stranger.requests).toEqual([]);
  expect(summary(await t.sweep())).toEqual([`could_not_check ${id}`]);
});
