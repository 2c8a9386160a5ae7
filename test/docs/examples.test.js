import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, has, ROOT, start, TestHome } from '../support/home.js';
import { tmuxServer } from '../support/tmux.js';
import { linesOf, readPage, SECTIONS, stepsOf } from './blocks.js';
import { HAPPENINGS, RECURRENCES, SCENES } from './scenes.js';
import { Stage } from './stage.js';

const PROGRAMS = {
  bash: /./,
  apprise: /apprise/,
  curl: /watchers recipe/,
  jq: /^[^#\n]*[ (]jq /m,
  openssl: /add certificate|kind = "certificate"/,
  tar: /^tar /m,
  task: /^task /m,
  tmux: /add tmux/,
};

/** These build or install the checkout, which `.ci/run` does. Here they only have to exist. */
function expectNpmScripts(line) {
  const { scripts } = JSON.parse(readPage('package.json'));
  const named = Array.from(line.matchAll(/npm (?:run )?([\w:]+)/g), ([, name]) => name);
  expect(['ci', 'install', 'pack', ...Object.keys(scripts)]).toEqual(expect.arrayContaining(named));
}

async function runCommands(stage, { body }) {
  for (const line of linesOf(body)) {
    if (line.startsWith('npm ')) expectNpmScripts(line);
    // `setup` needs a terminal, in which test/phone/setup.test.js runs it.
    else if (!line.startsWith('watchers setup')) {
      const { code, output } = await stage.shell(line);
      expect(code, `${line}\n${output}`).toBe(0);
      expect(output, line).not.toMatch(/cannot be checked|FETCH_FAILED|TIMEOUT/);
    }
  }
}

async function runConsole(stage, { body }) {
  for (const { command, scene, output } of stepsOf(body))
    stage.expectAsShown(command ? (await stage.shell(command)).output : await SCENES[scene](stage), output);
}

async function runConfig(stage, { body }) {
  // A dry run of an empty home reads the config as it is written, and contacts nobody.
  expect((await new TestHome(body).json('sweep', '--dry-run')).errors).toEqual([]);
  stage.configure(body);
  const findings = await stage.t.json('doctor', '--this-environment');
  // Nobody here answers a test message, which doctor asks for where there are replies.
  expect(
    findings.filter(
      ({ status, detail }) => status !== 'ok' && !detail.startsWith('can be read, but no test'),
    ),
  ).toEqual([]);

  const arrived = () => stage.site.requests.length + stage.relay.mails.length;
  const before = arrived();
  if (/^\[channels/m.test(body)) await stage.t.ok('notify-test');
  if (body.includes('heartbeat_url')) await stage.t.ok('sweep');
  const leaving = body.match(/^type = "(?!stdout)|^heartbeat_url/gm)?.length ?? 0;
  expect(arrived() - before).toBe(body.includes('detach') ? 0 : leaving);
}

async function runScheduled(stage, words) {
  const [node, program, ...args] = words.map((word) => stage.localise(word));
  expect([node, program].map((file) => path.basename(file))).toEqual(['node', 'watchers']);
  const id = await stage.t.add('file_exists', '/');
  await stage.t.ok(...args);
  expect(stage.t.entry(id).status).toBe('triggered');
}

const ROLES = {
  async message(stage, { body }) {
    const { t } = stage;
    await t.ok('add', 'file_exists', t.write('Downloads/contract.pdf'), '--escalate', 'Sign it.');
    const [message] = await t.sweep();
    stage.expectAsShown(JSON.stringify(message), JSON.stringify(JSON.parse(body)));
  },
  async mcp({ t }, { body }) {
    const client = new Client({ name: 'docs', version: '1' });
    await client.connect(
      new StdioClientTransport({ ...JSON.parse(body).mcpServers.watchers, env: t.env, cwd: t.directory }),
    );
    onTestFinished(() => client.close());
    const [, listed] = /The tools are ([^.]*)/.exec(readPage('docs/agents.md'));
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(listed.match(/(?<=`)\w+/g));
  },
};

const LANGUAGES = {
  sh: runCommands,
  console: runConsole,
  toml: runConfig,
  json: (stage, block) => ROLES[block.role](stage, block),
  async js({ t }, { body }) {
    fs.mkdirSync(t.path('node_modules'));
    fs.symlinkSync(ROOT, t.path('node_modules/watchers'));
    const { stdout, stderr } = await start(process.execPath, [t.write('use.mjs', body)], {
      env: t.env,
      cwd: t.directory,
    }).done;
    expect(stdout, stderr).toMatch(/^triggered .* has come\nNo longer watched.*\nWhen it is done: .*\n$/s);
  },
};

async function run(stage, block) {
  const { language, file, body } = block;
  if (!file) return LANGUAGES[language](stage, block);
  stage.t.write(file, language === 'toml' ? stage.localise(body) : body, 0o700);
}

async function expectEachToFireOnce(stage, kind) {
  const { t } = stage;
  expect(t.registry.map((entry) => entry.kind)).toContain(kind);
  expect(await t.told()).toEqual([]);
  await HAPPENINGS[kind](stage);
  // A job tells of its own end, and a ping of itself, with no sweep.
  if (kind === 'job' || kind === 'ping')
    return eventually(() =>
      expect(stage.site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1),
    );
  const told = [...(await t.told()), ...(await t.told()), ...(await t.told())];
  expect(told.toSorted()).toEqual(t.registry.map(({ id }) => `triggered ${id}`).toSorted());
}

async function expectEachTime(stage, { happens, passes, told }) {
  const { t } = stage;
  for (const time of [1, 2, 3]) {
    await happens(stage, time);
    const messages = await t.sweep();
    await passes?.(stage, time);
    messages.push(...(await t.sweep()));
    expect(
      messages.map(({ type }) => type),
      `time ${time}`,
    ).toEqual(told);
  }
}

async function expectOneAnnotation(stage) {
  stage.touch('Downloads/contract.pdf');
  await stage.later(0);
  const [{ id }] = await stage.t.json('inbox');
  const again = await stage.shell(
    `watchers inbox --json | jq '.[0]' | WATCHERS_ID=$(watchers inbox --json | jq -r '.[0].id') ~/bin/task-note`,
  );
  expect(again.code, again.output).toBe(0);
  const [task] = JSON.parse((await stage.shell('task export 2>/dev/null')).output);
  expect(task.annotations.map(({ description }) => description)).toEqual([
    `contract.pdf exists triggered: ${stage.t.path('Downloads/contract.pdf')} exists (${id})`,
  ]);
}

for (const { page, heading, blocks } of SECTIONS) {
  // extending.test.js builds these into the product.
  if (blocks.every(({ language }) => language === 'ts')) continue;
  const text = blocks.map(({ body }) => body).join('');
  const isPossible = Object.entries(PROGRAMS).every(([program, uses]) => !uses.test(text) || has(program));

  test.runIf(isPossible)(`${page}: ${heading}${page === 'README.md' ? '' : ' @long'}`, async () => {
    const stage = await Stage.open({ configured: !text.includes('watchers init') });
    if (PROGRAMS.tmux.test(text)) stage.tmux = tmuxServer(stage.t, 'build', 'cat');
    if (PROGRAMS.openssl.test(text)) await stage.serveCertificate();
    for (const block of blocks) await run(stage, block);
    if (page === 'docs/kinds.md') await expectEachToFireOnce(stage, heading.replaceAll('`', ''));
    if (heading in RECURRENCES) await expectEachTime(stage, RECURRENCES[heading]);
    if (PROGRAMS.task.test(text)) await expectOneAnnotation(stage);
  });
}

test('crontab.example', async () => {
  const [line] = readPage('crontab.example').match(/^[^#].*/gm);
  await runScheduled(await Stage.open({ configured: true }), line.split(' ').slice(5));
});
