import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { inbox } from '../../src/views/inbox.js';
import { list } from '../../src/views/list.js';
import { status } from '../../src/views/status.js';
import { sweep } from '../../src/runner/sweep.js';
import { openHome } from '../../src/home/home.js';
import { showLoop } from '../../src/views/loops.js';
import { ack, add, addLoop, cancel, updateLoop } from '../support/actions.js';
import { DAY, HOUR, MINUTE } from '../support/home.js';
import { expectEachOnce } from '../support/promises.js';
import { damage, DAMAGES } from './damage.js';
import { Model } from './model.js';
import { runScripts, step, which } from './scripts.js';
import { compactJournal, lastActionId, undoDespiteCrash } from './upkeep.js';
import { CHANNELS, Crash, SimulatedWorld } from './world.js';
import { isQuiet, QUIET_HOURS, Worries } from './worries.js';

const delay = fc.constantFrom(15 * MINUTE, HOUR, DAY, 3 * DAY, 9 * DAY, -HOUR, -2 * DAY);
const answers = fc.constantFrom('yes', 'yes', 'no', 'failing');
/** Damage that lasts until somebody mends it. */
const outages = fc.constantFrom(
  ...Object.keys(DAMAGES).map((how) => ['config', how]),
  ...['empty', 'cutOff', 'dangling'].flatMap((how) => [
    ['registry', how],
    ['ledger', how],
  ]),
  ['journal', 'dangling'],
);
/** Damage that nobody mends. */
const losses = fc.constantFrom(
  ...['checkpoint', 'lastSweep', 'lastGoodRegistry', 'lastGoodLedger', 'lastGoodConfig'].flatMap((file) =>
    Object.keys(DAMAGES).map((how) => [file, how]),
  ),
);

const steps = fc.array(
  fc.oneof(
    step(5, 'add', fc.constantFrom(1, 3, 20), answers, fc.nat(2), fc.boolean()),
    step(3, 'answer', which, answers),
    step(4, 'sweep', delay),
    step(3, 'sweep', delay, fc.nat(14)),
    step(2, 'sweepDisturbed', fc.constantFrom('cancel', 'add', 'retitle'), which),
    step(2, 'channel', fc.constantFrom('up', 'down', 'garbled', 'throttling')),
    step(1, 'cancel', which),
    step(1, 'rearm', which),
    step(1, 'retitle', which),
    step(1, 'backUp'),
    step(1, 'restore'),
    step(1, 'closeLoop'),
    step(1, 'tune', which),
    step(3, 'regret', fc.constantFrom('cancel', 'closeLoop'), which, fc.option(delay), fc.nat(5)),
    step(1, 'regretAck', fc.nat(2)),
    step(2, 'compact', fc.constantFrom(0, DAY), fc.boolean()),
    step(1, 'quietHours', fc.boolean()),
    step(1, 'idle', fc.constantFrom(HOUR, DAY)),
    step(1, 'outage', outages, delay),
    step(1, 'lose', fc.oneof(losses, fc.tuple(fc.constant('journal'), fc.constantFrom('missing', 'empty')))),
  ),
  { minLength: 15, maxLength: 40, size: 'max' },
);

/** One home's life, with the product and the model side by side. */
class Month {
  world = new SimulatedWorld();
  model = new Model();
  sweptAt = [];
  crashes = 0;
  worries = new Worries();
  damages = 0;
  named = 0;
  upkeep = { compactions: 0, undos: 0, refusedUndos: 0, crashedUndos: 0 };

  async begin(directory) {
    this.directory = directory;
    this.world.env.TMPDIR = this.directory;
    this.quietHours(false);
    this.loops = [(await addLoop(this.home, 'Stays open')).id, (await addLoop(this.home, 'May close')).id];
    this.endsAt = this.world.time + 30 * DAY;
    await this.add(20, 'no', 0);
  }

  quietHours(isOn) {
    this.quietChannel = isOn ? 'shaky' : undefined;
    const channels = CHANNELS.map(
      (name) =>
        `[channels.${name}]\ntype = "webhook"\nurl = "http://hook.invalid/${name}"\n` +
        (name === this.quietChannel ? `quiet_hours = "${QUIET_HOURS}"\n` : ''),
    );
    fs.writeFileSync(path.join(this.directory, 'config.toml'), `timezone = "UTC"\n${channels.join('')}`);
    this.reopen();
  }

  reopen() {
    this.home = openHome(this.world, this.directory);
  }

  /** Each request of a front end has a home of its own, by which its views share what they have read. */
  get viewed() {
    return { ...this.home };
  }

  idle(time) {
    this.world.time += time;
  }

  /** Two sweeps meet a damaged file. They tell somebody, and what they could not do is done once it is mended. */
  async outage([name, how], after) {
    const file = this.home.files[name];
    const heard = this.world.arrived.steady.length;
    const mend = damage(file, how);
    this.damages++;
    this.worries.damaged = path.basename(file);
    this.reopen();
    await this.expectTrueStatus();
    for (const wait of [after, DAY + HOUR]) await this.sweep(wait);
    // With no journal it is told once on each day, and the clock may have gone back to a day that has had it.
    const today = new Date(this.world.time).toISOString().slice(0, 10);
    const told = this.world.arrived.steady.filter(
      ({ at }, index) => index >= heard || (name === 'journal' && at.startsWith(today)),
    );
    expect(JSON.stringify(told)).toContain(this.worries.damaged);
    mend();
    this.worries.damaged = undefined;
    this.reopen();
  }

  /** Between sweeps a copy or a cache can go and nothing is lost. The journal's loss is told. */
  async lose([name, how]) {
    await this.sweep(15 * MINUTE);
    if (!fs.existsSync(this.home.files[name])) return;
    const heard = this.world.arrived.steady.length;
    damage(this.home.files[name], how);
    this.damages++;
    if (name === 'journal') {
      // Only the journal could have brought an old copy of the registry up to date.
      this.backup = undefined;
      await this.expectNamed(['journal.jsonl']);
    }
    await this.sweep(15 * MINUTE);
    if (name === 'journal')
      expect(JSON.stringify(this.world.arrived.steady.slice(heard))).toContain('journal.jsonl');
  }

  async expectNamed(names) {
    if (names.length === 0) return;
    const { healthy, problems, failing } = await status(this.viewed);
    const said = [...problems, ...failing.map(({ id }) => id)].join('\n');
    expect(
      { healthy, unnamed: names.filter((name) => !said.includes(name)) },
      `${names.join()} in:\n${said}`,
    ).toEqual({ healthy: false, unnamed: [] });
    this.named++;
  }

  expectTrueStatus() {
    return this.expectNamed(this.worries.toBeNamed(this.world.time, this.model.active));
  }

  pick(index) {
    const present = this.model.watchers.filter(({ status }) => status !== 'gone');
    return present[index % present.length];
  }

  editByHand(id, changes) {
    const entries = JSON.parse(fs.readFileSync(this.home.files.registry, 'utf8'));
    this.save(JSON.stringify(entries.map((entry) => (entry.id === id ? { ...entry, ...changes } : entry))));
  }

  save(text) {
    fs.writeFileSync(this.home.files.registry, text);
    this.world.dateAsJustWritten(this.home.files.registry);
  }

  async add(days = 3, answer = 'yes', loopIndex = 2, changed = false) {
    // A page is compared with how it was, so arming its watcher anew would lose the change.
    const site = `${changed ? 'page' : 's'}${this.model.watchers.length}`;
    const loop = this.model.closedLoops.has(this.loops[loopIndex]) ? undefined : this.loops[loopIndex];
    this.world.sites.set(site, 'no');
    const { entry } = await add(this.home, {
      kind: 'http',
      config: { url: `http://site.invalid/${site}`, ...(changed && { changed }) },
      escalate: 'Act.',
      expires: `${days}d`,
      loop,
      check: changed,
    });
    this.world.sites.set(site, answer);
    this.model.watchers.push({
      id: entry.id,
      site,
      changed,
      lookedAt: changed ? this.world.time : undefined,
      loop,
      status: 'active',
      expiresAt: this.world.time + days * DAY,
    });
  }

  answer(index, answer) {
    this.world.sites.set(this.pick(index).site, answer);
  }

  channel(mode) {
    this.world.shaky = mode;
  }

  async cancel(index) {
    await cancel(this.home, this.pick(index).id);
    this.model.cancel(this.pick(index));
  }

  retitle(index) {
    const watcher = this.pick(index);
    watcher.title = `Edit ${(this.edits = (this.edits ?? 0) + 1)}`;
    this.editByHand(watcher.id, { title: watcher.title });
    return watcher;
  }

  tune(index) {
    const { id, site, changed } = this.pick(index);
    const config = { url: `http://site.invalid/${site}`, ...(changed && { changed }) };
    this.editByHand(id, { config: { ...config, check_timeout: `${20 + index}s` } });
  }

  async rearm(index) {
    await this.sweep(15 * MINUTE);
    const watcher = this.pick(index);
    if (watcher.status !== 'triggered' || watcher.changed || this.model.closedLoops.has(watcher.loop)) return;
    this.editByHand(watcher.id, { status: 'active' });
    watcher.status = 'active';
    await this.sweep(15 * MINUTE);
  }

  backUp() {
    this.backup = fs.readFileSync(this.home.files.registry, 'utf8');
  }

  restore() {
    if (!this.backup) return;
    this.save(this.backup);
    this.model.restore(JSON.parse(this.backup).map(({ id }) => id));
    for (const watcher of this.model.watchers) watcher.title = undefined;
    this.worries.failing.clear();
  }

  async closeLoop() {
    await updateLoop(this.home, this.loops[1], { status: 'completed' });
    this.model.closeLoop(this.loops[1]);
  }

  /** A cancel or a closed loop is undone, at once or after a sweep. Only a day's wait or a new note excuses a refusal. */
  async regret(action, index, after, crashAt) {
    const { model } = this;
    const [active, closedLoops] = [model.active, new Set(model.closedLoops)];
    const notes = () => showLoop(this.viewed, this.loops[1]).notes.length;
    const [formerId, formerNotes] = [lastActionId(this.home), notes()];
    await this[action](index);
    const id = lastActionId(this.home);
    const cancelled = active.filter((watcher) => watcher.status === 'cancelled');
    if (id === formerId || (cancelled.length === 0 && closedLoops.size === model.closedLoops.size)) return;
    if (after !== null) await this.sweep(after);
    const isExcused = after > DAY || (action === 'closeLoop' && notes() > formerNotes);
    const { refusal, crashed } = await this.undo(id, crashAt);
    expect(Boolean(refusal), refusal).toBe(isExcused);
    if (refusal) return;
    for (const watcher of cancelled) watcher.status = 'active';
    model.closedLoops = closedLoops;
    if (!crashed) return;
    await this.expectTrueStatus();
    // The registry is now behind the journal, and an entry that catches up after an edit forgets its failure.
    for (const watcher of cancelled) this.worries.failing.delete(watcher.id);
  }

  /** All that was owed before an ack is owed again after the undo. */
  async regretAck(crashAt) {
    const { acknowledged } = await ack(this.home, [], { all: true });
    if (acknowledged.length > 0)
      expect((await this.undo(lastActionId(this.home), crashAt)).refusal).toBeUndefined();
  }

  async undo(id, crashAt) {
    const { refusal, crashed } = await undoDespiteCrash(this.home, this.world, id, crashAt);
    this.upkeep[refusal ? 'refusedUndos' : 'undos']++;
    this.upkeep.crashedUndos += Number(crashed);
    return { refusal, crashed };
  }

  async compact(age, savesCheckpoint) {
    this.upkeep.compactions += Number(await compactJournal(this.home, age, savesCheckpoint));
  }

  async sweepDisturbed(action, index) {
    this.world.meanwhile = async () => {
      // Expiry comes before any check, so by now it has happened.
      for (const watcher of this.model.active)
        this.model.becomes(watcher, this.model.afterSweep(watcher, this.world.time, false));
      this.editedMeanwhile = await (action === 'add' ? this.add() : this[action](index));
    };
    await this.sweep(HOUR);
    this.world.meanwhile = this.editedMeanwhile = undefined;
  }

  async sweep(after, crashAt = Infinity) {
    const { world, model } = this;
    const now = (world.time += after);
    const { damaged } = this.worries;
    const isRecent = (at) => at <= now && now - at < 15 * MINUTE;
    const mustBeAsked =
      this.sweptAt.some(isRecent) || (damaged && damaged !== 'ledger.json')
        ? []
        : model.active.filter(({ expiresAt, lookedAt }) => expiresAt > now && !isRecent(lookedAt));
    const heard = world.arrived.shaky.length;
    const mustNotBeAsked = model.watchers.filter(
      ({ status, expiresAt }) => status !== 'active' || expiresAt <= now,
    );
    this.sweptAt.push(now);
    world.asked.clear();
    world.crashAfter(crashAt);
    await sweep(this.home).catch((error) => expect(error).toBeInstanceOf(Crash));
    const { crashed } = world;
    this.crashes += Number(crashed);
    world.crashAfter(Infinity);

    expect(mustNotBeAsked.filter(({ site }) => world.asked.has(site))).toEqual([]);
    if (!crashed) expect(mustBeAsked.filter(({ site }) => !world.asked.has(site))).toEqual([]);
    if (!crashed && damaged !== 'journal.jsonl') this.worries.lastSweepAt = now;
    if (damaged === 'watchers.json' || damaged === 'journal.jsonl') {
      expect([...world.asked]).toEqual([]);
      this.noteDeliveries(now);
      return this.expectTrueStatus();
    }
    const actual = new Map(list(this.viewed, { all: true }).map(({ id, entry }) => [id, entry]));
    for (const watcher of model.watchers) {
      const { status = 'gone', title } = actual.get(watcher.id) ?? {};
      const saw =
        world.asked.has(watcher.site) && watcher !== this.editedMeanwhile
          ? world.sites.get(watcher.site)
          : undefined;
      const expected = model.afterSweep(watcher, now, saw === 'yes');
      // A crash may come before the commit or after it, and nowhere in between.
      expect(crashed ? [watcher.status, expected] : [expected], watcher.id).toContain(status);
      if (watcher.title) expect(title).toBe(watcher.title);
      model.becomes(watcher, status);
      if (saw === 'failing' && !crashed) this.worries.failing.add(watcher.id);
      else if (world.asked.has(watcher.site)) this.worries.failing.delete(watcher.id);
      if (saw === 'failing' && status === 'active' && !crashed && !damaged)
        expect(this.noticesOf(watcher.id, 'forbidden').some(({ arrivedAt }) => now - arrivedAt < DAY)).toBe(
          true,
        );
    }
    for (const { type, watchers } of world.arrived.steady.filter(
      (message) => message.type !== 'could_not_check',
    )) {
      for (const { id } of watchers)
        expect(model.happened, 'nothing is sent before it is committed').toContain(`${type} ${id}`);
    }
    if (this.quietChannel && isQuiet(now) && !damaged)
      for (const { type, at } of world.arrived.shaky.slice(heard))
        if (type === 'triggered')
          expect(now - Date.parse(at), 'quiet hours hold it').toBeGreaterThan(23 * HOUR);
    this.noteDeliveries(now);
    if (world.arrived.shaky.slice(heard).some(({ type }) => type === 'expired'))
      this.worries.tookExpiry('shaky');
    if (!crashed && !damaged) this.worries.swept(now, this.quietChannel);
  }

  noteDeliveries(now) {
    const { happened } = this.model;
    for (const event of happened.slice(this.noted ?? 0)) this.worries.owe(event, CHANNELS, now);
    this.noted = happened.length;
    this.worries.settle(({ event, channel }) => {
      const ids = this.world.arrived[channel]
        .filter(({ type, watchers }) => watchers.some(({ id }) => `${type} ${id}` === event))
        .map(({ id }) => id);
      return new Set(ids).size < happened.filter((each) => each === event).length;
    });
  }

  noticesOf(id, cause) {
    return this.world.arrived.steady.filter(({ watchers }) =>
      watchers.some((watcher) => watcher.id === id && watcher.data.cause === cause),
    );
  }

  /** With nothing failing any more, all that is owed must drain. */
  async end() {
    const { world, model } = this;
    this.channel('up');
    this.quietHours(false);
    do await this.sweep(Math.max(DAY + HOUR, this.endsAt - world.time));
    while (
      model.active.length > 0 ||
      ((await inbox(this.viewed)).some(({ owed_to }) => owed_to.length > 0) &&
        world.time < this.endsAt + 400 * DAY)
    );

    expect(expectEachOnce(world.arrived.steady, model.happened)).toBeLessThanOrEqual(this.crashes);
    expect(expectEachOnce(world.arrived.shaky, model.happened)).toBeLessThanOrEqual(
      this.crashes + world.doubts,
    );
    expect((await status(this.viewed)).problems).toEqual([]);
    for (const id of model.vanished) expect(this.noticesOf(id, 'vanished').length).toBeGreaterThan(0);
    for (const loop of this.loops) {
      const linked = model.happened
        .map((event) => event.split(' ')[1])
        .filter((id) => model.watchers.find((watcher) => watcher.id === id).loop === loop);
      expect(
        showLoop(this.viewed, loop)
          .notes.map(({ watcher }) => watcher)
          .toSorted(),
      ).toEqual(linked.toSorted());
    }
    const { crashes, damages, named } = this;
    return {
      sweeps: this.sweptAt.length,
      crashes,
      events: model.happened.length,
      vanished: model.vanished.length,
      damages,
      namedByStatus: named,
      ...this.upkeep,
    };
  }
}

export const simulate = (months, seed, scripts = steps) =>
  runScripts(scripts, () => new Month(), { months, seed });
