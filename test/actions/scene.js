// A home with something for every action to work on, which the tests drive in their own process.
import fs from 'node:fs';
import { perform } from '../../src/actions/perform.js';
import { lifeOf } from '../../src/core/phase.js';
import { State } from '../../src/engine/registry/state.js';
import { openHome } from '../../src/home/home.js';
import { sweep } from '../../src/runner/sweep.js';
import { realWorld } from '../../src/system/world.js';
import { unacknowledged } from '../../src/views/events.js';
import { DAY, HOUR, iso, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';

/** An ntfy server that ignores `since`, so that every sweep is offered every earlier tap again. */
async function ntfyDouble(now) {
  const phone = { sent: [], taps: [] };
  let count = 0;
  const { url } = await webServer(({ method, body }) => {
    if (method === 'GET') return { body: phone.taps.map((tap) => `${JSON.stringify(tap)}\n`).join('') };
    phone.sent.push(JSON.parse(body));
    return { body: JSON.stringify({ id: `sent${++count}`, event: 'message' }) };
  });
  return Object.assign(phone, {
    config: `[channels.phone]\ntype = "ntfy"\nurl = "${url}/news"\nreplies = "${url}/taps-Zq81xTmw0"\n`,
    write: (message) =>
      phone.taps.push({ id: `tap${++count}`, time: Math.floor(now() / 1000), event: 'message', message }),
  });
}

export async function emptyScene() {
  const t = new TestHome();
  const phone = await ntfyDouble(() => t.now);
  t.config(`timezone = "UTC"\n${phone.config}`);
  const world = { ...realWorld(), now: () => t.now, env: t.env, cwd: () => t.directory, remark() {} };
  const home = (caller, project) => ({ ...openHome(world, t.home), caller, project });
  const messages = [];
  const codeOf = (title, label) =>
    messages
      .findLast((each) => each.title.includes(title) && each.actions?.some((one) => one.label === label))
      .actions.find((each) => each.label === label).body;
  const scene = {
    t,
    phone,
    home,
    messages,
    codeOf,
    act: (name, input = {}, caller) => perform(home(caller), name, input),
    /** Sweeps, and gives the titles of all that the phone was sent since the last sweep. */
    async sweep(options = { force: true }) {
      await sweep(home(), options);
      messages.push(...phone.sent);
      return phone.sent
        .splice(0)
        .map(({ title }) => title)
        .toSorted();
    },
    tap(title, label) {
      phone.write(codeOf(title, label));
      return scene.sweep({});
    },
    summary() {
      const { journal } = new State(home());
      journal.catchUp();
      return journal.summary;
    },
    inbox: () => unacknowledged(home(), scene.summary()),
    /** Copies the state, and gives a function that puts the copy back. */
    keep() {
      const [state, copy] = [t.path('.watchers/state'), t.path('kept')];
      fs.cpSync(state, copy, { recursive: true });
      return () => {
        fs.rmSync(state, { recursive: true });
        fs.cpSync(copy, state, { recursive: true });
        phone.taps.length = phone.sent.length = 0;
      };
    },
  };
  return scene;
}

function standingOf(stored) {
  const { _state, next_check_at: _next, last_checked_at: _last, ...entry } = stored;
  const { phase, fired, maybes } = lifeOf(stored);
  return { ...entry, phase: phase.name, fired, maybes };
}

/** `events` has the id of each watcher's and loop's event, and `stored` gives all that an action may change. */
export async function fullScene() {
  const scene = await emptyScene();
  const { t, act } = scene;
  const pages = { '/maybe': 'Closed', '/change': 'The terms\nOpen on Monday' };
  const site = await webServer(({ url }) => ({ body: pages[url] }));
  const file = (id, path, more) => t.handWritten(id, 'file_exists', { path: t.path(path) }, more);
  const loop = (await act('addLoop', { title: 'Quote', due: iso(t.now - DAY) })).id;
  t.write('here');
  await act('addEntries', {
    entries: [
      file('fired', 'here', { nag_minutes: 600 }),
      file('snoozed', 'here'),
      file('waiting', 'absent', { linked_loop: loop }),
      file('expired', 'absent', { expires_at: iso(t.now + 5000) }),
      t.handWritten('maybe', 'http', { url: `${site.url}/maybe`, text: 'tickets' }),
      t.handWritten('change', 'http', { url: `${site.url}/change`, changed: true }),
    ],
  });
  await act('add', {
    watcher: {
      kind: 'file_exists',
      config: { path: 'absent' },
      title: 'Fallback',
      escalate: 'Act.',
      unless: 'maybe',
    },
  });
  t.editByHand('expired', { expires_at: iso(t.now - 1000) });
  Object.assign(pages, { '/maybe': 'Konzerttickets', '/change': 'The terms\nClosed for good' });
  const told = [...(await scene.sweep()), ...(await scene.sweep())];
  const events = Object.fromEntries(
    scene.inbox().map((each) => [each.loop ? 'loop' : each.watchers[0].id, each.id]),
  );
  await act('snooze', { names: events.snoozed, until: '5h' }, { source: 'scene' });

  const [start, known] = [t.now, t.stateText()];
  const hoursOn = (time) => `${Math.round((time - start) / HOUR) + 0} hours on`;
  function stored() {
    const { openEvents, toRemind, pausedUntil, mutes } = scene.summary();
    const byId = (pairs) => pairs.toSorted(([a], [b]) => a.localeCompare(b));
    const all = {
      registry: t.registry.map(standingOf),
      ledger: JSON.parse(t.read('.watchers/state/ledger.json')).loops,
      inbox: scene.inbox().map(({ id, type }) => [id, type]),
      owed: byId([...openEvents].map(([id, { event }]) => [id, event.type])),
      nags: byId([...toRemind].map(([id, { event: _event, ...rest }]) => [id, rest])),
      isPaused: pausedUntil > t.now,
      muted: byId([...mutes].flatMap(([key, { until }]) => (until > t.now ? [[key, iso(until)]] : []))),
    };
    // Two runs of one action differ in their seconds and in the ids that they draw.
    return JSON.parse(
      JSON.stringify(all)
        .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => hoursOn(Date.parse(time)))
        .replace(/(?<=:)\d{13}\b/g, (time) => `"${hoursOn(Number(time))}"`)
        .replace(/(?<=")[wle]-[0-9a-z]+(?=")/g, (id) => (known.includes(id) ? id : 'new')),
    );
  }
  return Object.assign(scene, { loop, events, pages, told, stored });
}
