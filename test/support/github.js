import { createHash } from 'node:crypto';
import { iso } from './home.js';
import { webServer } from './servers.js';

/** @typedef {import('@octokit/openapi-types').components['schemas']} Schemas */

const LONG_AGO = '2020-01-01T00:00:00Z';

/** @returns {Partial<Schemas['check-run']>} */
export const checkRun = (name, conclusion, at = LONG_AGO, more = {}) => ({
  name,
  status: conclusion ? 'completed' : 'in_progress',
  conclusion,
  completed_at: conclusion && at,
  ...more,
});

/** @returns {Partial<Schemas['workflow-run']>} */
export const workflowRun = (id, name, head_sha, conclusion, more = {}) => ({
  id,
  name,
  head_sha,
  conclusion,
  status: conclusion ? 'completed' : 'queued',
  path: `.github/workflows/${name}.yml`,
  html_url: `https://github.example/acme/shop/actions/runs/${id}`,
  updated_at: LONG_AGO,
  run_started_at: iso(Date.parse(LONG_AGO) + id * 1000),
  check_suite_id: 1000 + id,
  event: 'push',
  head_branch: 'main',
  ...more,
});

/** A job of a workflow run. */
export const jobOf = (run, name, conclusion) =>
  checkRun(name, conclusion, LONG_AGO, {
    id: run.id,
    started_at: run.run_started_at,
    check_suite: { id: run.check_suite_id },
    app: { slug: 'github-actions' },
  });

let serial = 0;
/** A comment, or with a state a review. @returns {Partial<Schemas['pull-request-review'] & Schemas['issue-comment']>} */
export const remark = (login, state) => ({
  id: ++serial,
  user: { login },
  state,
  created_at: iso(Date.now()),
  submitted_at: iso(Date.now()),
});

/** acme/shop and its pull request 12, with GitHub's paging, ETags and demand for a User-Agent. */
export async function github() {
  const repo = {
    /** @type {Partial<Schemas['pull-request']>} */
    pull: {
      state: 'open',
      merged: false,
      draft: false,
      mergeable: true,
      head: { sha: 'abc1234', ref: 'main' },
      html_url: 'https://github.example/acme/shop/pull/12',
    },
    tip: 'abc1234',
    reviews: [],
    comments: [],
    reviewComments: [],
    checks: [],
    statuses: [],
    runs: [],
    workflows: [{ name: 'ci', path: '.github/workflows/ci.yml', state: 'active' }],
    /** Paths that the token may not read. */
    forbidden: undefined,
    override: undefined,
  };
  const routes = (query) => ({
    '/': {},
    '/user': { login: 'me' },
    '/pulls/12': repo.pull,
    '/pulls/12/reviews': repo.reviews,
    '/pulls/12/comments': repo.reviewComments,
    '/issues/12/comments': repo.comments,
    '/branches/main': { commit: { sha: repo.tip } },
    [`/commits/${repo.pull.head.sha}/check-runs`]: { check_runs: repo.checks },
    [`/commits/${repo.pull.head.sha}/status`]: { statuses: repo.statuses, state: 'pending' },
    '/actions/workflows': { workflows: repo.workflows },
    '/actions/runs': {
      workflow_runs: repo.runs.filter((run) =>
        Object.entries({ head_sha: run.head_sha, branch: run.head_branch, event: run.event }).every(
          ([name, value]) => !query.has(name) || query.get(name) === value,
        ),
      ),
    },
    ...Object.fromEntries(repo.runs.map((run) => [`/actions/runs/${run.id}`, run])),
  });

  let used = 0;
  const site = await webServer(({ url: target, headers }) => {
    if (repo.override) return repo.override;
    if (!headers['user-agent']) return { status: 403 };
    if (repo.forbidden?.test(target))
      return { status: 403, body: '{"message":"Resource not accessible by personal access token"}' };
    const url = new URL(target, site.url);
    const found = routes(url.searchParams)[url.pathname.replace('/repos/acme/shop', '')];
    if (!found) return { status: 404, body: '{"message":"Not Found"}' };
    const [page, size] = [
      Number(url.searchParams.get('page') ?? 1),
      Math.min(100, Number(url.searchParams.get('per_page') ?? 30)),
    ];
    let hasNext = false;
    const body = JSON.stringify(found, (_key, value) => {
      if (!Array.isArray(value)) return value;
      hasNext = value.length > page * size;
      return value.slice((page - 1) * size, page * size);
    });
    const etag = `"${createHash('sha1').update(body).digest('hex')}"`;
    const isUnchanged = headers['if-none-match'] === etag;
    if (!isUnchanged || !headers.authorization) used++;
    const allowance = {
      'x-ratelimit-remaining': String(Math.max(0, (headers.authorization ? 5000 : 60) - used)),
      'x-ratelimit-reset': String(Math.round(Date.now() / 1000) + 3600),
    };
    if (isUnchanged) return { status: 304, headers: allowance };
    url.searchParams.set('page', String(page + 1));
    return { headers: { etag, ...allowance, ...(hasNext && { link: `<${url.href}>; rel="next"` }) }, body };
  });
  return Object.assign(repo, { site, config: `[github]\napi_url = "${site.url}"\n` });
}
