import fs from 'node:fs';
import { realDisk, signatureOf } from '../../src/system/disk.js';
import { NetworkFailure } from '../../src/system/network-failure.js';

export class Crash extends Error {}

export const CHANNELS = ['steady', 'shaky'];
const STATUS = { yes: 200, no: 404, failing: 403 };

export const answer = (status, body = '') => ({
  status,
  header: () => undefined,
  headerLines: () => [],
  bytes: async () => Buffer.from(body),
  discard() {},
});

/** The clock, the watched sites, the channels and a disk that can die. The files themselves are real. */
export class SimulatedWorld {
  time = Date.parse('2027-01-04T09:00:00Z');
  env = {};
  sites = new Map();
  asked = new Set();
  /** How every channel but the steady one answers. */
  shaky = 'up';
  isOffline = false;
  arrived = { steady: [], shaky: [] };
  /** What was published to ntfy, and the bodies that its buttons have posted. */
  phone = [];
  taps = [];
  /** How often a message arrived without the sender learning of it. */
  doubts = 0;
  /** Runs during the next check. */
  meanwhile;
  #effectsLeft = Infinity;
  #writes = 0;

  now = () => this.time;
  cwd = () => '/';
  print = async () => {};
  remark = () => {};

  /** Gives a watched source, or nothing when offline. A home has a copy of the world, whose plain fields go stale. */
  reach = (address) => {
    this.asked.add(address);
    return this.isOffline ? undefined : this.sites.get(address);
  };

  /** The process dies at that effect. From then on it can do nothing, whatever its error handlers try. */
  crashAfter(effects) {
    this.#effectsLeft = effects;
  }

  get crashed() {
    return this.#effectsLeft < 0;
  }

  #effect(partly) {
    if (--this.#effectsLeft >= 0) return;
    if (this.#effectsLeft === -1) partly?.();
    throw new Crash();
  }

  /** Real file times would make a run depend on how fast it went, and a seed would not replay it. */
  dateAsJustWritten(file) {
    const at = new Date(this.time + 2 * ++this.#writes);
    fs.utimesSync(file, at, at);
  }

  disk = {
    replace: (file, ...args) => {
      this.#effect();
      realDisk.replace(file, ...args);
      this.dateAsJustWritten(file);
      return signatureOf(file);
    },
    append: (file, text) => {
      this.#effect(() => realDisk.append(file, text.slice(0, text.length * 0.7)));
      realDisk.append(file, text);
    },
    replaceUnflushed: (file, ...args) => {
      this.#effect();
      realDisk.replaceUnflushed(file, ...args);
      this.dateAsJustWritten(file);
    },
  };

  #ntfy({ pathname, searchParams }, body) {
    if (pathname === '/') {
      this.phone.push(JSON.parse(body));
      return answer(200, '{"id":"sent","event":"message"}');
    }
    const lines = this.taps.map((message, index) => ({ id: `tap${index}`, event: 'message', message }));
    const since = lines.findIndex(({ id }) => id === searchParams.get('since'));
    return answer(
      200,
      lines
        .slice(since + 1)
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(''),
    );
  }

  request = async ({ url, body }) => {
    const name = url.pathname.slice(1);
    if (url.host === 'site.invalid') {
      const { meanwhile } = this;
      this.meanwhile = undefined;
      this.asked.add(name);
      await meanwhile?.();
      const says = this.sites.get(name);
      return name.startsWith('page') && says !== 'failing' ? answer(200, says) : answer(STATUS[says]);
    }
    this.#effect();
    const mode = name === 'steady' ? 'up' : this.shaky;
    if (mode === 'down') throw new NetworkFailure('refused', url.host);
    if (url.host === 'ntfy.invalid') return this.#ntfy(url, body);
    if (mode === 'throttling') return answer(429);
    this.arrived[name].push({ ...JSON.parse(body), arrivedAt: this.time });
    if (mode === 'garbled') this.doubts++;
    return answer(mode === 'garbled' ? 500 : 200);
  };
}
