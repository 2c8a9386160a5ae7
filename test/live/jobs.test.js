import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, eventually, isRunning, start, TestHome } from '../support/home.js';

const jobFile = (t, id, name = 'job.json') => `.watchers/state/jobs/${t.entry(id).config.token}/${name}`;
const jobOf = (t, id) => JSON.parse(t.read(jobFile(t, id)));
const ended = (t, id) => eventually(() => expect(jobOf(t, id).end).toBeDefined());
// Ends by itself once the test's directory is gone.
const UNTIL_GO = 'while [ ! -e go ] && [ -d "$HOME" ]; do sleep 0.05; done';

test('a run outlives add, and reports its exit code and the end of its output, which is bounded on disk', async () => {
  const t = new TestHome();
  const id = await t.add(
    'run',
    '--title',
    'Build',
    '--',
    'sh',
    '-c',
    `${UNTIL_GO}; seq 1000000; sleep 0.2; echo oops >&2; exit 3`,
  );
  expect(t.entry(id).config).toEqual({ token: expect.stringMatching(/^j-/) });
  expect(await t.told()).toEqual([]);
  t.write('go');
  await ended(t, id);
  expect(await t.sweep()).toMatchObject([
    {
      watchers: [
        {
          outcome: 'Failed: exited 3',
          data: { exit_code: 3, output: expect.stringMatching(/^999982\n[^]*\n1000000\noops$/) },
        },
      ],
    },
  ]);
  expect(fs.statSync(t.path(jobFile(t, id, 'output'))).size).toBeLessThanOrEqual(2 ** 20);
  await t.refuses(['renew', id], 'add run');
  await t.ok('prune', '--older-than', '0d');
  expect(fs.readdirSync(t.path('.watchers/state/jobs'))).toEqual([]);
});

test('a stream reports every line once, and ends with its command', async () => {
  const t = new TestHome();
  const { output, done } = t.start([
    'add',
    'stream',
    '--wait',
    '--follow',
    '--json',
    '--',
    'sh',
    '-c',
    `printf 'one\\ntwo\\nthr'; ${UNTIL_GO}; printf 'ee'`,
  ]);
  await eventually(() => expect(output.stdout).toContain('two'));
  t.write('go');
  const { code, stdout } = await done;
  const data = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).watchers[0].data);
  expect([code, data, t.registry[0].status]).toEqual([
    0,
    [{ lines: ['one', 'two'] }, { lines: ['three'], exit_code: 0 }],
    'triggered',
  ]);
});

test('a stream that prints past its limit stops streaming, runs on, and has its end told @long', async () => {
  const t = new TestHome();
  t.leaveJobsToSweeps();
  const id = await t.add(
    'stream',
    '--',
    'sh',
    '-c',
    `seq 700000; touch printed; ${UNTIL_GO}; echo last; exit 3`,
  );
  await eventually(() => expect(t.exists('printed')).toBe(true));
  const [first, ...others] = await t.sweep();
  const { seen, data, watching } = first.watchers[0];
  expect([others, watching, seen]).toEqual([
    [],
    true,
    expect.stringMatching(/^streaming stops here.*runs on/),
  ]);
  expect(data.lines).toEqual(Array.from({ length: 165_668 }, (_, index) => String(index + 1)));
  expect(await t.told()).toEqual([]);
  t.write('go');
  await ended(t, id);
  expect(await t.sweep()).toMatchObject([
    {
      watchers: [{ outcome: 'Failed: exited 3', data: { output: expect.stringMatching(/\n700000\nlast$/) } }],
    },
  ]);
  expect(fs.statSync(t.path(jobFile(t, id, 'output'))).size).toBeLessThanOrEqual(2 ** 21);
});

test('a run whose output runs away is cancelled, with a message', async () => {
  const t = new TestHome();
  const id = await t.add('run', '--', 'yes');
  await ended(t, id);
  expect((await t.sweep()).map(({ subject }) => subject)).toEqual(['Cancelled: runaway output - yes']);
  expect([t.entry(id).status, isRunning(jobOf(t, id).command.pid)]).toEqual(['cancelled', false]);
});

test('a job that vanished, as in a reboot, fires and says so', async () => {
  const t = new TestHome();
  const id = await t.add('run', '--', 'sleep', '600');
  const { keeper, command } = jobOf(t, id);
  for (const { pid } of [keeper, command]) process.kill(pid, 'SIGKILL');
  await eventually(() => expect([keeper, command].map(({ pid }) => isRunning(pid))).toEqual([false, false]));
  expect(await t.sweep()).toMatchObject([{ watchers: [{ outcome: 'Vanished', data: { exit_code: null } }] }]);
});

test.each([
  ['cancelling', (t, id) => t.ok('cancel', id)],
  ['expiring', (t) => (t.travel(31 * DAY), t.ok('sweep'))],
])('%s ends the whole process group, even one that ignores SIGTERM @long', async (_name, end) => {
  const t = new TestHome();
  const id = await t.add('run', '--', 'sh', '-c', 'trap "" TERM; sleep 600 & echo $! > pid; wait');
  await eventually(() => expect(t.read('pid')).toMatch(/\d\n/));
  await end(t, id);
  await ended(t, id);
  await eventually(() => expect(isRunning(t.read('pid').trim())).toBe(false));
});

test('cancel never signals a stranger that was given the same process id', async () => {
  const t = new TestHome();
  const id = await t.add('run', '--', 'true');
  await ended(t, id);
  const stranger = start('sleep', ['600'], { detached: true });
  const job = jobOf(t, id);
  t.write(
    jobFile(t, id),
    JSON.stringify({ ...job, end: undefined, command: { ...job.command, pid: stranger.child.pid } }),
  );
  await t.ok('cancel', id);
  expect(isRunning(stranger.child.pid)).toBe(true);
});

test('nothing in the registry starts a job, and neither does a refused add or a repeated key', async () => {
  const t = new TestHome();
  t.registry = [
    t.handWritten('w-1', 'job', { token: 'j-abc', command: 'touch ran' }),
    t.handWritten('w-2', 'job', { token: '../..' }),
  ];
  expect(await t.told()).toEqual(['could_not_check w-1 w-2']);
  await t.refuses(['add', 'run', '--', 'touch', 'ran'], '--then');
  const id = await t.add('run', '--key', 'k', '--', 'true');
  await ended(t, id);
  expect(await t.add('run', '--key', 'k', '--', 'true')).toBe(id);
  expect([t.exists('ran'), fs.readdirSync(t.path('.watchers/state/jobs')).length]).toEqual([false, 1]);
});

test("another kind's flag is refused without pointing to the job's token", async () => {
  await new TestHome().refuses(['add', 'stream', '--match', 'a', '--wait', '--', 'true'], 'put it after --');
});
