// Run by .ci/upgrade-check, which makes the tarballs.
import fs from 'node:fs';
import net from 'node:net';
import { expect, test } from 'vitest';
import { useScratchCrontab } from '../support/crontab.js';
import { github, workflowRun } from '../support/github.js';
import { eventually, HOUR, isRunning, start, summary, TestHome } from '../support/home.js';
import { mailbox } from '../support/imap.js';
import { ntfyServer } from '../support/ntfy.js';
import { closedPort, listen, receiver, webServer } from '../support/servers.js';
import { tmuxServer } from '../support/tmux.js';

async function install(t, name) {
  const args = ['install', '--global', '--prefix', t.path('npm'), `${process.env.TARBALLS}/${name}.tgz`];
  const { code, stderr } = await start('npm', args, { env: process.env }).done;
  expect(code, stderr).toBe(0);
  t.main = t.path('npm/bin/watchers');
}

const triggers = (ids) => ids.map((id) => `triggered ${id}`).toSorted();

test.each(['0.1.0', '0.2.0', '0.3.0'])(
  'a home that %s has used goes on as it was, and its backup goes back',
  async (release) => {
    const [hook, box, repo, port] = [await receiver(), await mailbox(), await github(), await closedPort()];
    let terms = '<h1>Terms</h1><p>It’s 30 days — “no” more.</p><table><tr><td>a</td><td>b</td></tr></table>';
    const site = await webServer(() => ({ headers: { 'content-type': 'text/html' }, body: terms }));
    const t = new TestHome(hook.config + box.config() + repo.config);
    const crontab = useScratchCrontab(t);
    const tmux = tmuxServer(t, 'build', 'cat');
    await install(t, release);
    expect((await t.ok('--version')).stdout).toBe(`${release}\n`);

    const loop = await t.json('ledger', 'add', 'Contract', '--due', '20d');
    const repeats = ['--max-events', '5'];
    for (const [name, text] of Object.entries({ notes: 'a', dns: 'one', 'app.log': 'ERROR old\n' }))
      t.write(name, text);
    const file = await t.add('file_exists', 'contract', '--loop', loop.id);
    const waiting = {
      file,
      file_mtime: await t.add('file_mtime', 'notes'),
      date_reached: await t.add('date_reached', '5h'),
      mail_search: await t.add('mail_search', 'from:ann@example.org', ...repeats),
      shell: await t.add('shell', t.allowedScript('dig', 'cat ~/dns'), '--changed', '--check-timeout', '9s'),
      http: await t.add('http', site.url, '--changed'),
      port_open: await t.add('port_open', `127.0.0.1:${port}`),
      log_line: await t.add('log_line', 'app.log', '--match', 'ERROR', ...repeats),
      github_pr: await t.add('github_pr', 'acme/shop#12'),
      github_run: await t.add('github_run', 'acme/shop', '--branch', 'main'),
      tmux: await t.add('tmux', 'build', '--match', 'BUILD OK'),
      job: await t.add('run', '--', 'sh', '-c', 'until [ -e go ]; do sleep 0.1; done; echo built'),
      watcher_status: await t.add('watcher_status', file),
      loop_status: await t.add('loop_status', (await t.json('ledger', 'add', 'Other')).id),
    };
    const [told, stillTrue] = [await t.add('file_exists', '/'), await t.add('file_exists', '/', ...repeats)];
    await box.receive({ from: 'ann@example.org', subject: 'First', at: t.now + 2000 });
    fs.appendFileSync(t.path('app.log'), 'ERROR first\n');
    await t.ok('cron', 'install');
    const heard = async () => {
      const before = hook.taken().length;
      for (let sweeps = 0; sweeps < 2; sweeps++) await t.run('sweep', '--force');
      return summary(hook.taken().slice(before)).toSorted();
    };
    t.travel(HOUR);
    expect(await heard()).toEqual(triggers([told, stillTrue, waiting.mail_search, waiting.log_line]));
    const owed = await t.add('file_exists', '/');
    hook.answers(400);
    await t.run('sweep');
    hook.answers(200);
    const before = {
      list: await t.json('list', '--all'),
      inbox: await t.json('inbox'),
      cron: t.read(crontab),
    };
    fs.cpSync(t.home, t.path('backup'), { recursive: true });

    await install(t, 'new');
    expect(await t.json('list', '--all')).toEqual(before.list);
    expect((await t.json('inbox')).map(({ id }) => id)).toEqual(before.inbox.map(({ id }) => id));
    const cronCommand = before.cron.trim().split(' ').slice(5).join(' ');
    const taken = hook.taken().length;
    expect(await start('/bin/sh', ['-c', cronCommand], { env: t.env }).done).toMatchObject({ code: 0 });
    expect(summary(hook.taken().slice(taken))).toEqual(triggers([owed]));
    expect((await t.json('cron', 'install')).changed).toBe(false);
    expect(await heard()).toEqual([]);
    const armed = (entries) => entries.map(({ id, armed_at, status }) => [id, armed_at, status]);
    expect(armed(t.registry)).toEqual(armed(before.list));
    expect((await t.json('status')).problems).toEqual([]);

    const job = JSON.parse(t.read(`.watchers/state/jobs/${t.entry(waiting.job).config.token}/job.json`));
    expect(isRunning(job.command.pid)).toBe(true);
    // The process beside a job may tell of its end before any sweep does.
    const sent = hook.taken().length;
    t.travel(5 * HOUR);
    for (const [name, text] of Object.entries({ contract: '', notes: 'changed', dns: 'two', go: '' }))
      t.write(name, text);
    fs.appendFileSync(t.path('app.log'), 'ERROR second\n');
    terms = terms.replace('30', '14');
    await box.receive({ from: 'ann@example.org', subject: 'Second', at: t.now });
    await listen(net.createServer(), '127.0.0.1', port);
    Object.assign(repo.pull, { state: 'closed', merged: true });
    repo.runs.push(workflowRun(1, 'ci', repo.tip, 'success'));
    tmux('send-keys', 'BUILD OK', 'Enter');
    await t.ok('ledger', 'update', t.entry(waiting.loop_status).config.id, '--status', 'completed');
    await eventually(() => expect(isRunning(job.keeper.pid)).toBe(false));
    await heard();
    expect(summary(hook.taken().slice(sent)).toSorted()).toEqual(triggers(Object.values(waiting)));
    expect(JSON.stringify(hook.taken().slice(sent))).not.toMatch(/First|ERROR first/);
    expect((await t.json('logs', waiting.job)).lines).toEqual(['built']);
    expect((await t.json('ledger', 'show', loop.id)).notes).toMatchObject([{ watcher: file }]);

    await install(t, release);
    await t.refuses(['list'], 'newer version');
    fs.rmSync(t.home, { recursive: true });
    fs.cpSync(t.path('backup'), t.home, { recursive: true });
    expect(await t.json('list', '--all')).toEqual(before.list);
  },
);

test.each(['0.2.0', '0.3.0'])(
  'buttons that %s sent still work, and a tap that it acted on is not acted on again',
  async (release) => {
    const ntfy = await ntfyServer();
    const t = new TestHome(ntfy.config.replace('ahead = false', ''));
    await install(t, release);
    const ids = [];
    for (const title of ['a', 'b', 'c'])
      ids.push(await t.add('file_mtime', t.write(title), '--title', title));
    for (const title of ['a', 'b', 'c']) t.write(title, 'changed');
    await t.sweep();
    const [a, b, c] = (await ntfy.news()).toSorted((one, other) => one.title.localeCompare(other.title));
    await ntfy.tap(a, 'Snooze');
    await t.sweep();
    await ntfy.news();

    await install(t, 'new');
    t.config(ntfy.config);
    await ntfy.tap(b, 'Done');
    await ntfy.tap(c, 'Keep watching');
    await t.sweep();
    expect((await ntfy.news()).map(({ title }) => title)).toEqual([
      expect.stringMatching(/^Watching until .*: c$/),
    ]);
    expect(summary(await t.json('inbox'))).toEqual(triggers([ids[0]]));
    t.travel(25 * HOUR);
    await t.sweep();
    expect((await ntfy.news()).map(({ title }) => title)).toEqual(['Reminder: a']);

    // Without the cursors the whole topic is read again, and a second snooze or renewal would be confirmed.
    const registry = t.registry.map(({ id, status, expires_at }) => [id, status, expires_at]);
    fs.rmSync(t.path('.watchers/state/cursors.json'));
    await ntfy.tap(a, 'Snooze');
    await t.sweep();
    expect(t.exists('.watchers/state/cursors.json')).toBe(true);
    expect(await ntfy.news()).toEqual([]);
    expect(t.registry.map(({ id, status, expires_at }) => [id, status, expires_at])).toEqual(registry);
  },
);
