import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import nodeModule from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const MAIN = path.join(ROOT, 'dist/main.cjs');
export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
export const isRoot = process.getuid() === 0;
/** Where Node has a compile cache, every test uses the same one, since filling a new one is slower than having none. */
const SHARED_CACHE = nodeModule.enableCompileCache && {
  XDG_CACHE_HOME: path.join(ROOT, 'node_modules/.cache'),
};
export const NOBODY = 65_534;

export const iso = (moment) => `${new Date(moment).toISOString().slice(0, 19)}Z`;
export const eventually = (assertion) => vi.waitFor(assertion, { timeout: 30_000, interval: 20 });

/** Whether a program is installed. CI installs them all, so there a missing one fails and is not skipped. */
export function has(program) {
  return (
    Boolean(process.env.WATCHERS_TEST_ALL) ||
    ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin'].some((directory) =>
      fs.existsSync(path.join(directory, program)),
    )
  );
}

export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch (error) {
    if (error.code === 'ENOENT')
      return fs.existsSync(`/proc/${pid}`) && !/\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return false;
  }
}

export function scratchDirectory() {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-test-')));
  // The process beside a job may still be writing.
  onTestFinished(() =>
    eventually(() => {
      if (!isRoot) execFileSync('chmod', ['-R', 'u+rwX', directory]);
      fs.rmSync(directory, { recursive: true, force: true });
    }),
  );
  return directory;
}

/**
 * Starts a process, which is ended with the test. `done` resolves to how it ended and what it printed.
 * It runs outside the checkout, where `npm start` leaves a registry that the command would notice.
 */
export function start(program, args, { input, cwd = scratchDirectory(), ...options }) {
  const child = spawn(program, args, { cwd, ...options });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output })),
  );
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output, done };
}

/** A user's directory with a watchers home in it, and the built command to run there in cron's bare environment. */
export class TestHome {
  directory = scratchDirectory();
  home = path.join(this.directory, '.watchers');
  main = MAIN;
  env = { HOME: this.directory, PATH: '/usr/bin:/bin', TZ: 'UTC', TMPDIR: this.directory, ...SHARED_CACHE };
  #shift = 0;

  constructor(config) {
    if (config) this.config(config);
  }

  get now() {
    return Date.now() + this.#shift;
  }

  /** Moves the command's clock. */
  travel(by) {
    this.#shift += by;
  }

  travelTo(time) {
    this.#shift = Date.parse(time) - Date.now();
  }

  path(name) {
    return path.resolve(this.directory, name);
  }

  write(name, content = '', mode) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  script(name, body) {
    return this.write(name, `#!/bin/sh\n${body}\n`, 0o755);
  }

  /** A script that watchers may run. */
  allowedScript(name, body) {
    const file = this.script(name, body);
    fs.mkdirSync(this.home, { recursive: true });
    fs.appendFileSync(path.join(this.home, 'allowlist'), `${file}\n`, { mode: 0o600 });
    return file;
  }

  config(text) {
    this.write('.watchers/config.toml', text);
  }

  registryFile = path.join(this.home, 'state/watchers.json');
  journalFile = path.join(this.home, 'state/journal.jsonl');

  get registry() {
    return JSON.parse(this.read(this.registryFile));
  }

  set registry(entries) {
    this.write(this.registryFile, JSON.stringify(entries, null, 2));
  }

  entry(id) {
    return this.registry.find((entry) => entry.id === id);
  }

  editByHand(id, changes) {
    this.registry = this.registry.map((entry) => (entry.id === id ? { ...entry, ...changes } : entry));
  }

  /** An entry as somebody's own script would write it. */
  handWritten(id, kind, config, more = {}) {
    const times = { created_at: iso(this.now), expires_at: iso(this.now + 30 * DAY) };
    return {
      id,
      title: `Title of ${id}`,
      kind,
      config,
      cadence_minutes: 15,
      escalate: `Act on ${id}.`,
      ...times,
      status: 'active',
      ...more,
    };
  }

  /** All that is in the state directory, as text. */
  stateText() {
    const state = path.join(this.home, 'state');
    const files = fs.readdirSync(state, { recursive: true }).map((name) => path.join(state, name));
    return files.map((file) => (fs.statSync(file).isFile() ? this.read(file) : '')).join('\n');
  }

  /** Root is never refused access, so as root the command becomes nobody. If nobody cannot read the checkout, it gets a copy. */
  dropPrivileges() {
    if (!isRoot) return;
    if (spawnSync('test', ['-r', MAIN], { uid: NOBODY, gid: NOBODY }).status !== 0) {
      for (const name of ['dist', 'package.json', 'node_modules'])
        fs.cpSync(path.join(ROOT, name), this.path(`package/${name}`), { recursive: true });
      this.main = this.path('package/dist/main.cjs');
    }
    this.env.TEST_UID = String(NOBODY);
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, this.directory]);
  }

  get commandLine() {
    return [process.execPath, '--require', path.join(import.meta.dirname, 'preload.cjs'), this.main];
  }

  leaveJobsToSweeps() {
    this.env.NODE_OPTIONS = `--require ${JSON.stringify(path.join(import.meta.dirname, 'no-attendant.cjs'))}`;
  }

  /** Puts the command on the PATH as `watchers`, for shells to find. */
  installCommand() {
    this.script('bin/watchers', `exec ${this.commandLine.map((word) => `'${word}'`).join(' ')} "$@"`);
    this.env.PATH = `${this.path('bin')}:${this.env.PATH}`;
  }

  start(args, { env, wrapper = [], ...options } = {}) {
    const [program, ...rest] = [...wrapper, ...this.commandLine, ...args];
    return start(program, rest, {
      cwd: this.directory,
      env: { ...this.env, TEST_CLOCK_SHIFT: String(this.#shift), ...env },
      ...options,
    });
  }

  run(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    return this.start(args, options).done;
  }

  async ok(...args) {
    const result = await this.run(...args);
    expect(result.code, result.stderr + result.stdout).toBe(0);
    return result;
  }

  async json(...args) {
    const { stdout, stderr } = await this.run(...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  }

  /** Exit 2, a message that has all of these in it, and no stack trace. */
  async refuses(args, ...phrases) {
    const before = this.exists(this.registryFile) && this.read(this.registryFile);
    const { code, stderr } = await this.run(...args);
    expect(code, stderr).toBe(2);
    for (const phrase of phrases) expect(stderr).toContain(phrase);
    expect(stderr).not.toMatch(/\n\s+at |unexpected error/);
    expect(this.exists(this.registryFile) && this.read(this.registryFile)).toBe(before);
    return stderr;
  }

  async add(...args) {
    const { stdout } = await this.ok('add', '--json', '--escalate', 'Do the next thing.', ...args);
    return JSON.parse(stdout).id;
  }

  /** A sweep that checks everything. Returns every message that went out. */
  async sweep(options = {}) {
    const { stdout, stderr } = await this.run('sweep', '--force', '--json', options);
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout).messages;
  }

  /** The same, in short. */
  async told(options) {
    return summary(await this.sweep(options));
  }

  async answer(id) {
    return (await this.json('check', id)).answer;
  }
}

/** ["triggered w-1", "expired w-2 w-3"] */
export function summary(messages) {
  return messages.map(({ type, watchers }) => [type, ...watchers.map(({ id }) => id)].join(' '));
}
