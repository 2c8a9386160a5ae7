// Loaded into the built command with --require. Between the command's calls on a log's files, it writes numbered
// lines to the log and rotates the log, at moments that the seed chooses.
const fs = require('node:fs');
const path = require('node:path');
const { directory, way, seed } = JSON.parse(process.env.TEST_BUSY_LOG);

const log = path.join(directory, 'app.log');
const tally = `${directory}.json`;
let state = seed;
const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
/** A file's times move in steps of some milliseconds. */
const letTimePass = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 12);

function shiftCopies(rotations) {
  for (let number = rotations; number > 0; number--)
    fs.renameSync(`${log}.${number}`, `${log}.${number + 1}`);
}

const ROTATIONS = {
  rename(rotations) {
    shiftCopies(rotations);
    fs.renameSync(log, `${log}.1`);
    fs.writeFileSync(log, '');
  },
  copy(rotations) {
    shiftCopies(rotations);
    fs.copyFileSync(log, `${log}.1`);
    letTimePass();
    fs.truncateSync(log);
  },
  link(rotations) {
    const next = path.join(directory, `day-${rotations + 1}.txt`);
    fs.writeFileSync(next, '');
    fs.rmSync(log);
    fs.symlinkSync(next, log);
  },
};

let [isBusy, rotationsLeft] = [false, 2];
function disturb() {
  if (isBusy || rotationsLeft === 0) return;
  isBusy = true;
  const counts = JSON.parse(fs.readFileSync(tally, 'utf8'));
  const write = () => fs.appendFileSync(log, `ERROR ${String(counts.lines++).padStart(4, '0')}\n`);
  if (random() < 0.3) write();
  if (random() < 0.06) {
    rotationsLeft--;
    letTimePass();
    ROTATIONS[way](counts.rotations++);
    letTimePass();
    while (random() < 0.8) write();
  }
  fs.writeFileSync(tally, JSON.stringify(counts));
  isBusy = false;
}

function before(object, method, isOfLog = (file) => String(file).startsWith(directory)) {
  const real = object[method];
  object[method] = Object.assign(function (...args) {
    if (isOfLog(args[0])) disturb();
    return real.apply(this, args);
  }, real);
}

if (require('node:worker_threads').isMainThread) {
  for (const method of ['statSync', 'readdirSync', 'realpathSync', 'open']) before(fs, method);
  const { open } = fs.promises;
  fs.promises.open = async (file, ...rest) => {
    const handle = await open(file, ...rest);
    if (String(file).startsWith(directory))
      for (const method of ['read', 'stat']) before(handle, method, () => true);
    return handle;
  };
  for (const method of ['open', 'readdir']) before(fs.promises, method);
}
