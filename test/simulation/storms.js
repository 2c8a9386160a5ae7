// Months of storms, bursts and flapping, heard by one channel that a person reads and by one that a program reads.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { openHome } from '../../src/home/home.js';
import { sweep } from '../../src/runner/sweep.js';
import { NetworkFailure } from '../../src/system/network-failure.js';
import { add } from '../support/actions.js';
import { DAY, HOUR, MINUTE, SECOND } from '../support/home.js';
import { runScripts, step, which } from './scripts.js';
import { answer, Crash, SimulatedWorld } from './world.js';

const pace = fc.constantFrom(5 * SECOND, 20 * SECOND, MINUTE, 15 * MINUTE, 2 * HOUR);
const steps = fc.array(
  fc.oneof(
    step(3, 'storm', fc.integer({ min: 1, max: 5 }), pace),
    step(3, 'flap', which, fc.integer({ min: 1, max: 7 }), pace),
    step(2, 'burst', which, fc.integer({ min: 1, max: 6 }), pace),
    step(1, 'land'),
    step(2, 'rest', fc.constantFrom(MINUTE, HOUR, 7 * HOUR, 9 * DAY)),
    step(1, 'channels', fc.constantFrom('up', 'up', 'down', 'garbled')),
    step(1, 'crash', fc.nat(8)),
  ),
  { minLength: 6, maxLength: 10, size: 'max' },
);

class StormyWorld extends SimulatedWorld {
  arrived = { person: [], program: [] };

  request = async ({ url, body }) => {
    const name = url.pathname.slice(1);
    if (url.host === 'site.invalid') return answer(...this.sites.get(name));
    if (this.crashed) throw new Crash();
    if (this.shaky === 'down') throw new NetworkFailure('refused', url.host);
    this.arrived[name].push({ ...JSON.parse(body), arrivedAt: this.time });
    return answer(this.shaky === 'garbled' ? 502 : 200);
  };
}

const partsOf = (message) => (message.messages ?? [message]).filter(({ type }) => type !== 'could_not_check');

/** No run of messages is longer than a burst and one more for each interval. */
function assertWithin(messages, burst, interval) {
  messages.forEach((first, start) =>
    messages.slice(start).forEach((last, more) => {
      const allowed = burst + Math.floor((last.arrivedAt - first.arrivedAt) / interval);
      assert(
        more + 1 <= allowed,
        `${more + 1} messages from ${first.id} to ${last.id}, of ${allowed} allowed`,
      );
    }),
  );
}

class Month {
  world = new StormyWorld();
  watchers = [];
  crashes = 0;
  beliefsChecked = 0;
  troubledAt = -Infinity;
  #crashAt = Infinity;

  async begin(directory) {
    const channel = (name, more = '') =>
      `[channels.${name}]\ntype = "webhook"\nurl = "http://hook.invalid/${name}"\n${more}\n`;
    this.world.env.TMPDIR = directory;
    fs.writeFileSync(
      path.join(directory, 'config.toml'),
      `timezone = "UTC"\n${channel('person', 'group = true')}${channel('program')}`,
    );
    this.home = openHome(this.world, directory);
    for (let index = 0; index < 5; index++)
      await this.#add('service', { down: true }, { ongoing: true, recovered: true, urgent: index === 0 });
    for (const urgent of [false, true]) await this.#add('page', { changed: true }, { ongoing: true, urgent });
    await this.#add('once', { down: true }, { expires: '300d' });
  }

  async #add(sort, config, options) {
    const name = `${sort}${this.watchers.length}`;
    this.world.sites.set(name, [200, 'Version 0']);
    const asked = { kind: 'http', config: { url: `http://site.invalid/${name}`, ...config }, ...options };
    const { id } = (await add(this.home, asked)).entry;
    this.watchers.push({ id, name, sort, urgent: options.urgent, happened: [] });
  }

  #all = (sort) => this.watchers.filter((watcher) => watcher.sort === sort);

  #toggle(service) {
    const isDown = service.happened.at(-1) !== 'triggered';
    this.world.sites.set(service.name, [isDown ? 503 : 200]);
    service.happened.push(isDown ? 'triggered' : 'recovered');
    if (isDown) service.downAt = this.world.time;
  }

  async #sweep(after) {
    const { world } = this;
    world.crashAfter(this.#crashAt);
    this.#crashAt = Infinity;
    const run = () => sweep(this.home, { force: true });
    await run().catch((error) => assert(error instanceof Crash, error));
    const { crashed } = world;
    world.crashAfter(Infinity);
    if (crashed) await run();
    this.crashes += Number(crashed);
    if (crashed || world.shaky !== 'up') this.troubledAt = world.time;
    if (world.time - this.troubledAt > DAY) this.#assertBeliefs();
    world.time += after;
  }

  /** What a reader believes is the newest word that did not call itself outdated. */
  #assertBeliefs() {
    for (const service of this.#all('service')) {
      if (service.happened.at(-1) !== 'triggered' || this.world.time - service.downAt < MINUTE) continue;
      for (const [channel, messages] of Object.entries(this.world.arrived)) {
        const words = messages
          .flatMap(partsOf)
          .filter(({ watchers, outdated }) => watchers[0].id === service.id && !outdated);
        assert.equal(words.at(-1)?.type, 'triggered', `${channel} believes that ${service.name} is well`);
        this.beliefsChecked++;
      }
    }
  }

  async storm(perSweep, after) {
    const services = this.#all('service');
    while (services.length > 0) {
      for (const service of services.splice(0, perSweep)) this.#toggle(service);
      await this.#sweep(after);
    }
  }

  async flap(index, times, after) {
    for (let time = 0; time < times; time++) {
      this.#toggle(this.#all('service')[index % 5]);
      await this.#sweep(after);
    }
  }

  async burst(index, times, after) {
    const page = this.#all('page')[index % 2];
    for (let time = 0; time < times; time++) {
      this.world.sites.set(page.name, [200, `Version ${page.happened.push('triggered')}`]);
      await this.#sweep(after);
    }
  }

  /** The watcher that fires once does so in the midst of a storm. */
  async land() {
    const [once] = this.#all('once');
    if (once.happened.length === 0) this.#toggle(once);
    await this.storm(5, SECOND);
  }

  async rest(time) {
    this.world.time += time;
    await this.#sweep(SECOND);
  }

  channels(mode) {
    this.world.shaky = mode;
  }

  crash(at) {
    this.#crashAt = at;
  }

  async end() {
    this.channels('up');
    this.#crashAt = Infinity;
    for (const time of [DAY + HOUR, 7 * HOUR]) await this.rest(time);
    for (const messages of Object.values(this.world.arrived))
      for (const watcher of this.watchers) this.#assertTold(watcher, messages);
    const { person, program } = this.world.arrived;
    assert(program.every(({ type }) => type !== 'group'));
    const [once] = this.#all('once');
    const isOf = (watcher) => (message) =>
      partsOf(message).some(({ watchers }) => watchers[0].id === watcher.id);
    assert(person.filter(isOf(once)).every(({ type }) => type === 'triggered'));
    const counted = person.filter(
      (each) => !each.possible_repeat && partsOf(each).length > 0 && !isOf(once)(each),
    );
    for (const isUrgent of [true, false])
      assertWithin(
        counted.filter(({ urgent }) => Boolean(urgent) === isUrgent),
        4,
        MINUTE,
      );
    for (const page of this.#all('page'))
      assertWithin(counted.filter(isOf(page)), 3, page.urgent ? 15 * MINUTE : HOUR);
    return {
      events: this.watchers.flatMap(({ happened }) => happened).length,
      messagesToPerson: person.length,
      groups: person.filter(({ type }) => type === 'group').length,
      copies: person.filter((each) => each.possible_repeat).length,
      flapping: person.filter(({ text }) => text.includes('keeps coming and going')).length,
      crashes: this.crashes,
      beliefsChecked: this.beliefsChecked,
    };
  }

  /** Each event is told, only a marked copy tells one again, and the newest word is never an old one in disguise. */
  #assertTold({ id, name, happened }, messages) {
    const told = new Map();
    let newest = '';
    for (const message of messages)
      for (const part of partsOf(message).filter(({ watchers }) => watchers[0].id === id)) {
        assert(message.possible_repeat || !told.has(part.id), `${part.id} of ${name} came twice unmarked`);
        assert(
          part.at >= newest || part.outdated || told.has(part.id),
          `${part.id} of ${name} is out of order`,
        );
        if (part.at > newest) newest = part.at;
        told.set(part.id, part);
      }
    const inOrder = [...told.values()].sort((a, b) => a.at.localeCompare(b.at));
    assert.deepEqual(
      inOrder.map(({ type }) => type),
      happened,
      name,
    );
  }
}

export const simulateStorms = (months, seed) => runScripts(steps, () => new Month(), { months, seed });
