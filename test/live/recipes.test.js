import { describe, expect, test } from 'vitest';
import { eventually, has, isRunning, TestHome } from '../support/home.js';
import { closedPort, webServer } from '../support/servers.js';

/** Its FETCH gives its arguments one after another, and fails at each that is "fail". */
const recipe = (more = '') => `
POLL_EVERY=0.01; MAX_WAIT=60; TAG=WOKE
echo "chatter while loading"
values=("$@")
FETCH() { echo >> ticks; local value=\${values[$(($(wc -l < ticks) - 1))]}; [ "$value" != fail ] && printf '%s  \\n\\n' "$value"; }
EXTRACT() { cat; }
WAKE_WHEN() { echo chatter; [ "$cur" != "$prev" ]; }
EMIT() { echo "WAS=$prev"; echo "NOW=$cur"; }
${more}
`;

async function run(text, ...args) {
  const t = new TestHome();
  return t.run('recipe', t.write('my.sh', text), ...args);
}

describe.runIf(has('bash'))('a recipe', () => {
  test('that wakes prints its tag and payload; failures leave prev alone, and a failed baseline is tried again', async () => {
    const fourFailures = Array(4).fill('fail');
    expect(
      await run(recipe('set -euo pipefail'), ...fourFailures, '--a', '--a', ...fourFailures, 'b'),
    ).toMatchObject({ code: 0, stdout: 'WOKE\nWAS=--a\nNOW=b\n' });
  });

  test('that times out says so, even while its FETCH hangs', async () => {
    expect(await run(recipe('MAX_WAIT=1; FETCH() { echo same; }'))).toMatchObject({
      code: 0,
      stdout: 'TIMEOUT after 1s\n',
    });
    expect(await run(recipe('MAX_WAIT=1; FETCH() { sleep 600; }'))).toMatchObject({
      code: 0,
      stdout: 'TIMEOUT after 1s\n',
    });
  });

  test('whose FETCH or EXTRACT fails five times in a row says so', async () => {
    expect(await run(recipe(), 'a', ...Array(5).fill('fail'), 'b')).toMatchObject({
      code: 0,
      stdout: 'FETCH_FAILED\n',
    });
    expect(await run(recipe('EXTRACT() { exit 4; }'), 'a')).toMatchObject({
      code: 0,
      stdout: 'FETCH_FAILED\n',
    });
  });

  test('may come from standard input, with a byte order mark and CRLF', async () => {
    const input = `\ufeff${recipe().replaceAll('\n', '\r\n')}`;
    expect(await new TestHome().run('recipe', '-', 'a', 'b', { input })).toMatchObject({
      code: 0,
      stdout: 'WOKE\nWAS=a\nNOW=b\n',
    });
  });

  test.each([
    ['unset -f EMIT', 'EMIT'],
    ['unset TAG', 'TAG'],
    ['MAX_WAIT=5m', 'seconds'],
    ['if then', 'syntax error'],
    [': "${1:?give a URL}"', 'give a URL'],
    ['require_programs no-such-program', 'no-such-program'],
  ])('with `%s` is broken: exit 2, and nothing on standard output', async (more, reason) => {
    expect(await run(recipe(more))).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(reason),
    });
  });

  test('that does not exist is exit 2, with the nearest name', async () => {
    await new TestHome().refuses(['recipe', 'wait-for-http'], 'wait-for-http-ready');
  });

  test('is ended by SIGTERM, with all that it started', async () => {
    const t = new TestHome();
    const { child, done } = t.start([
      'recipe',
      t.write('my.sh', recipe('FETCH() { sleep 600 & echo $! > pid; wait; }')),
    ]);
    await eventually(() => expect(t.read('pid')).toMatch(/\d\n/));
    child.kill('SIGTERM');
    expect(await done).toMatchObject({ code: 143, stdout: '' });
    expect(isRunning(t.read('pid').trim())).toBe(false);
  });
});

describe.runIf(has('bash') && has('curl') && has('jq'))('with curl and jq', () => {
  const env = { POLL_EVERY: '0.02', MAX_WAIT: '60' };
  const inTurn = async (...replies) => {
    const site = await webServer(() => replies[Math.min(site.requests.length, replies.length) - 1]);
    return site;
  };
  const shipped = async (args, more, t = new TestHome()) =>
    (await t.ok('recipe', ...args, { env: { ...env, ...more } })).stdout;

  test('the helpers print only what changed', async () => {
    const state = (name, ids, buckets) =>
      JSON.stringify({
        name,
        same: 1,
        items: ids.map((id) => ({ id })),
        checks: buckets.map((bucket, index) => ({ name: `c${index}`, bucket })),
      });
    const emit =
      'EMIT() { diff_changed SAME .same; diff_changed NAME .name; diff_new_ids NONE .missing .id; diff_new_ids NEW .items .id; diff_bucket_fail CI .checks; }';
    const { stdout } = await run(
      recipe(emit),
      state('a', [1], ['pending']),
      state('b\nc', [2, 1], ['fail', 'pass', 'skipping', 'fail', 'cancel']),
    );
    expect(stdout).toBe(
      'WOKE\nNAME\nNAME_WAS=a\nNAME_NOW=b\\nc\nNEW\nNEW_ITEMS=[{"id":2}]\nCI\nCI_NAMES=c0,c3\nCI_COUNTS=pass=1 pending=0 fail=2 skip=2\n',
    );
  });

  test('wait-for-json-value never wakes on null or missing, and passes CURL_OPTS', async () => {
    const site = await inTurn(
      { body: '{}' },
      { body: '{"s":null}' },
      { body: '' },
      { status: 502 },
      { body: '{"s":"done"}' },
    );
    expect(
      await shipped(['wait-for-json-value', site.url, '.s', '.*'], { CURL_OPTS: "-H 'X-Key: a b'" }),
    ).toBe('VALUE_MATCHED\nVALUE=done\n');
    expect(site.requests[0].headers['x-key']).toBe('a b');
  });

  test('wait-for-page-text wakes on the transition only, and never on an error or an empty page', async () => {
    const appears = await inTurn(...['a.c', 'a.c', 'abc', 'a.c'].map((body) => ({ body })));
    expect(await shipped(['wait-for-page-text', appears.url, 'a.c'])).toBe(
      'PAGE_TEXT\nTEXT_WAS=absent\nTEXT_NOW=present\n',
    );
    const disappears = await inTurn(
      { body: 'abc' },
      { status: 500, body: 'oops' },
      { body: '' },
      { body: 'gone' },
    );
    await shipped(['wait-for-page-text', disappears.url, 'a.c', 'disappears'], {
      REGEX: '1',
      CURL_OPTS: "-H 'X-Key: a b'",
    });
    expect(disappears.requests[0].headers['x-key']).toBe('a b');
    expect([appears.requests.length, disappears.requests.length]).toEqual([4, 4]);
  });

  test('wait-for-http-ready keeps polling with no answer', async () => {
    expect(
      await shipped(['wait-for-http-ready', `http://127.0.0.1:${await closedPort()}`], { MAX_WAIT: '2' }),
    ).toBe('TIMEOUT after 2s\n');
    expect(
      await shipped([
        'wait-for-http-ready',
        (await inTurn({ status: 503 }, { status: 503 }, { status: 204 })).url,
        '204',
      ]),
    ).toBe('HTTP_READY\nHTTP_STATUS=204\n');
  });

  /** A `gh` that answers each subcommand with the next of its lines, and fails at one that is "fail". */
  function withGh(answers) {
    const t = new TestHome();
    for (const [name, lines] of Object.entries(answers))
      t.write(name, `${lines.map((line) => (line === 'fail' ? line : JSON.stringify(line))).join('\n')}\n`);
    t.script(
      'bin/gh',
      'name=${2#--}; echo >> "$name.calls"; sed -n "$(($(wc -l < "$name.calls")))p" "$name" | grep -vx fail',
    );
    t.env.PATH = `${t.path('bin')}:${t.env.PATH}`;
    return t;
  }

  test('wait-for-gh-run reports how the run ended', async () => {
    const t = withGh({
      view: [{ status: 'queued' }, 'fail', { status: 'completed', conclusion: 'failure', url: 'u' }],
    });
    expect(await shipped(['wait-for-gh-run', 'acme/shop', '7'], {}, t)).toBe(
      'RUN_DONE\nRUN_STATUS=completed\nRUN_CONCLUSION=failure\nRUN_URL=u\n',
    );
  });

  test('wait-for-pr-activity takes a failed sub-request for no change', async () => {
    const pull = { state: 'OPEN', mergeable: 'MERGEABLE', comments: [], reviews: [] };
    const [inline, checks] = [[{ id: 1, user: { login: 'bob' } }], [{ name: 'lint', bucket: 'fail' }]];
    const t = withGh({
      view: [
        pull,
        { ...pull, mergeable: 'UNKNOWN' },
        pull,
        { ...pull, comments: [{ id: 'c', author: { login: 'ann' }, body: 'Hi' }] },
      ],
      paginate: ['fail', inline, 'fail', inline],
      checks: [checks, 'fail', checks, checks],
    });
    expect(await shipped(['wait-for-pr-activity', 'acme/shop', '12'], {}, t)).toBe(
      'PR_ACTIVITY\nNEW_COMMENTS\nNEW_COMMENTS_ITEMS=[{"id":"c","author":"ann","body":"Hi"}]\n',
    );
  });

  test.each([
    [
      'checks that turn green',
      { checks: ['fail', 'pending', 'cancel', 'pass'].map((bucket) => [{ name: 'ci', bucket }]) },
      'CHECKS_GREEN',
    ],
    [
      'a new merge state',
      { view: ['BLOCKED', 'UNKNOWN', 'BLOCKED', 'CLEAN'].map((mergeStateStatus) => ({ mergeStateStatus })) },
      'MERGE_STATE\nMERGE_STATE_WAS=BLOCKED\nMERGE_STATE_NOW=CLEAN',
    ],
    [
      'an inline comment',
      { paginate: [[], [], [], [{ id: 1, user: { login: 'bob' }, path: 'a.ts', line: 7, body: 'Why?' }]] },
      'NEW_REVIEW_COMMENTS\nNEW_REVIEW_COMMENTS_ITEMS=[{"id":1,"author":"bob","path":"a.ts","line":7,"body":"Why?"}]',
    ],
  ])('wait-for-pr-activity wakes on %s @long', async (_name, answers, told) => {
    const always = (answer) => [answer, answer, answer, answer];
    const t = withGh({ view: always({}), paginate: always([]), checks: always([]), ...answers });
    expect(await shipped(['wait-for-pr-activity.recipe.sh', 'acme/shop', '12'], {}, t)).toBe(
      `PR_ACTIVITY\n${told}\n`,
    );
    expect(t.read('view.calls')).toBe('\n'.repeat(4));
  });
});
