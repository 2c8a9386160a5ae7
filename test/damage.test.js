// Every file of the home, with every damage: either nothing is lost or the human is told, and `status` agrees.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { runSweep } from '../src/cli/sweep.js';
import { DamagedState, UnwritableState, UserError } from '../src/core/errors.js';
import { inbox } from '../src/views/inbox.js';
import { status } from '../src/views/status.js';
import { list } from '../src/views/list.js';
import { noteFirstSweep } from '../src/store/cron-note.js';
import { holdWatchers } from '../src/store/holds.js';
import { openHome } from '../src/home/home.js';
import { realDisk } from '../src/system/disk.js';
import { NetworkFailure } from '../src/system/network-failure.js';
import { add, addLoop, pause } from './support/actions.js';
import { answer } from './simulation/world.js';
import { eventually, iso, MINUTE, summary, TestHome } from './support/home.js';
import { receiver } from './support/servers.js';

/** With JOB and HOLD for the names that are made up. */
const FILES = [
  'config.toml',
  'config.last-good.toml',
  'allowlist',
  ...[
    'watchers.json',
    'watchers.last-good.json',
    'journal.jsonl',
    'checkpoint.json',
    'ledger.json',
    'ledger.last-good.json',
    'last-sweep.json',
    'cron.json',
    'mounts.json',
    'state.lock',
    'sweep.lock',
    'sending/b44hj13yzwo.lock',
    'cron.log',
    'waiters/HOLD',
    'jobs/JOB/job.json',
    'jobs/JOB/output',
    'jobs/JOB/lock',
    'watchers.json.writing',
    'ledger.json.writing',
    'watchers.last-good.json.new',
    'checkpoint.json.new',
    'last-sweep.json.new',
  ].map((name) => `state/${name}`),
];

/** People edit these, so a wrong byte that leaves one well-formed cannot be told from what they meant. */
const EDITED_BY_HAND = new Set(['state/watchers.json', 'state/ledger.json']);

/** Only these hold anything that cannot be made again. Damage to any other must cost nothing at all. */
const IRREPLACEABLE =
  /^(config\.toml|allowlist|state\/(watchers\.json|ledger\.json|journal\.jsonl|jobs\/.*))$/;

const inItsPlace = (make) => (file) => {
  fs.rmSync(file);
  make(file);
};

/** Flips one bit of the byte that lies this far through the file. */
const flip = (share, bit) => (file) => {
  const bytes = fs.readFileSync(file);
  bytes[Math.floor(share * bytes.length)] ^= 1 << bit;
  fs.writeFileSync(file, bytes);
};

const flips = fc.sample(fc.noBias(fc.tuple(fc.nat(9999), fc.nat(7))), {
  numRuns: Number(process.env.FLIPS ?? 5),
  seed: Number(process.env.SEED ?? 1),
});

const DAMAGES = [
  ['missing', [(file) => fs.rmSync(file)]],
  ['empty', [(file) => fs.truncateSync(file)]],
  ['cut off', [(file) => fs.truncateSync(file, fs.statSync(file).size >> 1)]],
  ['a dangling link', [inItsPlace((file) => fs.symlinkSync(`${file}-nowhere`, file))]],
  ['a FIFO', [inItsPlace((file) => execFileSync('mkfifo', [file]))]],
  ['huge', [(file) => fs.truncateSync(file, 520 * 2 ** 20)]],
  ['wrong in one byte', flips.map(([place, bit]) => flip(place / 10_000, bit))],
];

/** The commands, in this process. They have no network, since a wrong byte can turn a URL into anybody's. */
function inProcess(t, hook) {
  const world = {
    env: t.env,
    now: () => t.now,
    cwd: () => t.directory,
    print: async () => {},
    remark() {},
    disk: realDisk,
    async request({ url, body }) {
      if (url.href !== `${hook.url}/hook`) throw new NetworkFailure('refused', url.host);
      hook.requests.push({ body, status: 200 });
      return answer(200);
    },
  };
  const home = () => openHome(world, t.home);
  const orRefusal = (command) =>
    command().catch((error) => {
      if (![UserError, DamagedState, UnwritableState].some((known) => error instanceof known)) throw error;
    });
  return {
    home,
    isHealthy: () => orRefusal(async () => (await status(home())).healthy),
    sweep: () => orRefusal(() => runSweep(world, { home: t.home, log: `${t.home}/state/cron.log` })),
    async others() {
      await orRefusal(() => inbox(home()));
      await orRefusal(async () => list(home(), { all: true }));
      await orRefusal(() => add(home(), { kind: 'file_exists', config: { path: 'new' }, escalate: 'x' }));
      await orRefusal(() => addLoop(home(), 'New'));
    },
  };
}

/** A hang in this process could not be ended, so `status` and `sweep` each go through the built command first. */
function killable(t, commands) {
  const run = async (...args) => {
    const { code, signal, stderr } = await t.run(...args, { timeout: 30_000, killSignal: 'SIGKILL' });
    expect(signal, `${args[0]} hangs`).toBe(null);
    expect(stderr).not.toMatch(/\n\s+at |unexpected error/);
    return code;
  };
  const first = {
    isHealthy: [async () => (await run('status')) === 0],
    sweep: [() => run('sweep', '--log', `${t.home}/state/cron.log`)],
  };
  const next = (name) => () => (first[name].pop() ?? commands[name])();
  return { ...commands, isHealthy: next('isHealthy'), sweep: next('sweep') };
}

/** A home that owes a message, and whose next sweep has a trigger, a command, a job's end and an overdue loop. */
async function prepare() {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const home = inProcess(t, hook).home;
  const watch = async (kind, config, more) =>
    (await add(home(), { kind, config, escalate: 'Act.', check: false, ...more })).entry.id;
  const loop = (await addLoop(home(), 'Quote', { due: iso(t.now + 10 * MINUTE) })).id;
  const owed = await watch('file_exists', { path: t.write('here') }, { loop });
  const due = await watch('file_exists', { path: t.path('soon') }, { loop });
  const later = await watch('file_exists', { path: t.path('later') });
  // A message that is owed for a good reason, so that `status` has nothing to say before the damage.
  await pause(home(), { until: '10m' });
  await t.run('sweep', '--log', `${t.home}/state/cron.log`);
  t.write('soon');
  const command = await watch('shell', { command: t.allowedScript('yes', 'exit 0') });
  t.leaveJobsToSweeps();
  const started = await t.ok('add', 'run', '--json', '--then', 'Act.', '--', 'sh', '-c', 'echo built');
  const job = JSON.parse(started.stdout).id;
  const [jobName] = fs.readdirSync(`${t.home}/state/jobs`);
  await eventually(() => expect(t.read(`${t.home}/state/jobs/${jobName}/job.json`)).toContain('"end"'));
  noteFirstSweep(home(), t.now);
  const release = await holdWatchers(home(), [later]);
  const [holdName] = fs.readdirSync(`${t.home}/state/waiters`);
  const pathOf = (name) => path.join(t.home, name.replace('JOB', jobName).replace('HOLD', holdName));
  for (const name of FILES.filter((each) => /(\.new|\.writing|mounts\.json|\.log)$/.test(each)))
    t.write(pathOf(name), '{"half":');
  fs.cpSync(t.home, t.path('sound'), { recursive: true, preserveTimestamps: true });
  release();
  t.travel(15 * MINUTE);

  const messages = [...[owed, due, command, job].map((id) => `triggered ${id}`), `overdue ${loop}`];
  return {
    t,
    hook,
    pathOf,
    reset() {
      fs.rmSync(t.home, { recursive: true });
      fs.cpSync(t.path('sound'), t.home, { recursive: true, preserveTimestamps: true });
      hook.requests.length = 0;
    },
    lost() {
      const arrived = [...hook.told(), ...hook.taken().map((each) => `overdue ${each.loop?.id}`)];
      const stored = (name) => JSON.stringify(parsed(pathOf(name)) ?? '');
      return [
        ...messages.filter((message) => !arrived.includes(message)),
        ...(stored('state/watchers.json').includes(later) ? [] : ['the active watcher']),
        ...(stored('state/ledger.json').includes(due) ? [] : ['the note']),
      ];
    },
  };
}

function parsed(file) {
  try {
    if (!fs.statSync(file).isFile() || fs.statSync(file).size > 2 ** 20) return undefined;
    const text = new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(file));
    return file.endsWith('.toml') ? parseToml(text).channels : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What is wrong with how the commands bear one damage to one file. */
async function faultsAfter(damage, name, { hook, pathOf, lost }, commands) {
  const sound = FILES.filter((each) => each !== name && parsed(pathOf(each)) && !each.includes('HOLD'));
  damage(pathOf(name));
  const mayBeMeant = EDITED_BY_HAND.has(name) && parsed(pathOf(name)) !== undefined;
  const wasHealthy = await commands.isHealthy();
  await commands.sweep();
  // An empty config is told by the second sweep: the first may have met an editor.
  if (IRREPLACEABLE.test(name)) await commands.sweep();
  const isHealthy = await commands.isHealthy();
  const missing = lost();
  const isTold = hook.told().some((line) => line.startsWith('could_not_check'));
  const sent = summary(hook.taken().filter(({ possible_repeat }) => !possible_repeat));
  // With the only channel's address wrong there is nobody to tell, and the messages must be kept.
  const isKept = name === 'config.toml' && !isHealthy;
  await commands.others();
  const spoiled = sound.filter((each) => fs.existsSync(pathOf(each)) && !parsed(pathOf(each)));
  if (isKept && !isTold) {
    fs.rmSync(pathOf(name), { force: true });
    fs.writeFileSync(pathOf(name), hook.config);
    await commands.sweep();
  }
  const unsaid = isTold || mayBeMeant ? [] : isKept ? lost() : missing;
  return [
    unsaid.length > 0 && `lost in silence: ${unsaid.join(', ')}`,
    !IRREPLACEABLE.test(name) && (isTold || missing.length > 0) && 'it costs something',
    isTold && wasHealthy && isHealthy && !mayBeMeant && 'told, but status never agreed',
    !isTold && !isHealthy && !isKept && 'status is unwell, but nobody was told',
    sent.some((line, index) => line.startsWith('triggered') && sent.indexOf(line) !== index) && 'sent twice',
    spoiled.length > 0 && `no longer parses: ${spoiled.join(', ')}`,
  ].filter(Boolean);
}

test('with no damage, all of the home is sent and nothing is reported', async () => {
  const home = await prepare();
  const commands = inProcess(home.t, home.hook);
  home.reset();
  expect(FILES.filter((name) => !fs.existsSync(home.pathOf(name)))).toEqual([]);
  const known = new Set(FILES.map(home.pathOf));
  const present = fs.readdirSync(home.t.home, { recursive: true }).map((name) => home.pathOf(name));
  expect(present.filter((file) => fs.statSync(file).isFile() && !known.has(file))).toEqual([]);
  expect(await commands.isHealthy()).toBe(true);
  await commands.sweep();
  expect(home.lost()).toEqual([]);
  expect(home.hook.told().join()).not.toContain('could_not_check');
  expect(await commands.isHealthy()).toBe(true);
});

test.each(DAMAGES)(
  'whichever file is %s, nothing is lost or the human is told @long',
  async (how, damages) => {
    const home = await prepare();
    const commands = inProcess(home.t, home.hook);
    const faults = [];
    for (const name of FILES)
      for (const [index, damage] of damages.entries()) {
        home.reset();
        const run = how === 'a FIFO' ? killable(home.t, commands) : commands;
        const found = await faultsAfter(damage, name, home, run).catch((error) => [error.stack]);
        faults.push(...found.map((fault) => `${name} (${index}): ${fault}`));
      }
    expect(faults).toEqual([]);
  },
);
