// Loaded into the built command with --require, so that the product needs no test switch.
const fs = require('node:fs');
const { TEST_CLOCK_SHIFT, TEST_UID, TEST_HOSTNAME, TEST_OFFLINE, TEST_FAULT, TEST_TRACE, TEST_EDITOR } =
  process.env;

if (TEST_CLOCK_SHIFT) {
  const realNow = Date.now;
  Date.now = () => realNow() + Number(TEST_CLOCK_SHIFT);
}

// The clock of a process that keeps running is moved by writing milliseconds to this file.
if (process.env.TEST_CLOCK_FILE) {
  const { now } = Date;
  Date.now = () => now() + Number(fs.readFileSync(process.env.TEST_CLOCK_FILE, 'utf8'));
}

if (TEST_HOSTNAME) require('node:os').hostname = () => TEST_HOSTNAME;

// Connections to this port fail as they do on a machine with no network.
if (TEST_OFFLINE) {
  const { Socket } = require('node:net');
  const { connect } = Object.getOwnPropertyDescriptors(Socket.prototype);
  Socket.prototype.connect = function (...args) {
    if (String(args.flat()[0].port) !== TEST_OFFLINE) return connect.value.apply(this, args);
    this.connecting = true;
    setImmediate(() =>
      this.destroy(Object.assign(new Error('connect ENETUNREACH'), { code: 'ENETUNREACH' })),
    );
    return this;
  };
}

// Counts the effects on disk. At the chosen one the process dies, dies halfway through, or finds the disk full.
if (TEST_FAULT) {
  const { at, how, witness } = JSON.parse(TEST_FAULT);
  const real = { ...fs };
  let effects = 0;
  let inside = false;
  // To be killed at a flush is the same as at the next write, and only a write can be half done.
  const writes = ['writeFileSync', 'renameSync', 'copyFileSync'];
  const calls = { kill: [...writes, 'rmSync'], torn: ['writeFileSync'], full: [...writes, 'fsyncSync'] };
  for (const name of calls[how]) {
    fs[name] = (...args) => {
      if (inside || ++effects !== at) return real[name](...args);
      inside = true;
      real.writeFileSync(witness, name);
      if (how !== 'kill' && name === 'writeFileSync')
        real.writeFileSync(args[0], args[1].slice(0, args[1].length >> 1));
      if (how !== 'full') process.kill(process.pid, 'SIGKILL');
      inside = false;
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
    };
  }
}

/** Calls `listener` with the arguments of each call of a method, once that call has returned. */
function after(object, method, listener) {
  const real = object[method];
  object[method] = function (...args) {
    const result = real.apply(this, args);
    listener(...args);
    return result;
  };
}

// Lists, in order, the journal's writes and flushes and the steps that rely on them.
if (TEST_TRACE) {
  const { journal, registry, trace } = JSON.parse(TEST_TRACE);
  const steps = [];
  const isJournal = (descriptor) =>
    typeof descriptor === 'number' &&
    fs.fstatSync(descriptor).ino === fs.statSync(journal, { throwIfNoEntry: false })?.ino;
  after(fs, 'writeFileSync', (descriptor, text) => {
    if (!isJournal(descriptor)) return;
    for (const line of text.trim().split('\n')) steps.push(`write ${JSON.parse(line).type}`);
  });
  after(fs, 'fdatasyncSync', (descriptor) => isJournal(descriptor) && steps.push('flush'));
  after(fs, 'renameSync', (_from, to) => to === registry && steps.push('replace registry'));
  after(require('node:net').Socket.prototype, 'connect', () => steps.push('send'));
  process.on('exit', () => fs.writeFileSync(trace, JSON.stringify(steps)));
}

// An editor saves its draft over the registry just when the command has opened the replacement, or has renamed it.
if (TEST_EDITOR) {
  const { registry, draft, call = 'openSync' } = JSON.parse(TEST_EDITOR);
  after(fs, call, (file) => {
    if (String(file).replace(/\.\d+$/, '.N') === `${registry}.N` && fs.existsSync(draft))
      fs.renameSync(draft, registry);
  });
}

if (TEST_UID) {
  process.setgroups([]);
  process.setgid(Number(TEST_UID));
  process.setuid(Number(TEST_UID));
}
