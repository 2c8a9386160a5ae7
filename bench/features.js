// Times each feature through each interface that has it, in a small and in a large home.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import {
  BUILDS,
  entries,
  ENV,
  iso,
  listen,
  makeHome,
  median,
  node,
  printRow,
  run,
  SCRATCH,
} from './measure.js';
import { samplePages } from './sample-pages.js';

const ROUNDS = 5;
const SIZES = [10, 10_000];
const REPEAT = 'first monday of every month 9am';
const [{ main }] = BUILDS;

/** Services, files, dates and pings in equal parts. None is due, so that nothing is asked of the services. */
function mixed(count, url) {
  const later = iso(Date.now() + 20 * 86_400_000);
  const more = { next_check_at: later, last_checked_at: iso(Date.now()), cadence_minutes: 30 * 1440 };
  const kinds = [
    entries(count, 'http', (index) => ({ url: `${url}/health/${index}`, down: true }), {
      ...more,
      ongoing: true,
    }),
    entries(count, 'file_exists', (index) => ({ path: `${SCRATCH}/missing-${index}` }), more),
    entries(count, 'date_reached', () => ({ date: later }), more),
    entries(count, 'ping', (index) => ({ name: `job-${index}` }), { ...more, ongoing: true }),
  ];
  return Array.from({ length: count }, (_, index) => kinds[index % 4][index]);
}

/** Each feature's call by each interface. `before` is not timed, and gives what the call is about. */
function featuresOf(library, url) {
  const added = async (watcher) =>
    (await library.add({ kind: 'file_exists', escalate: 'Go on.', ...watcher })).entry.id;
  const waiting = () => added({ config: { path: `${SCRATCH}/${randomUUID()}` } });
  const fired = async (watcher) => {
    const id = await added(watcher);
    await library.sweep();
    return id;
  };
  const eventOf = async (id) => (await library.inbox()).findLast(({ watchers }) => watchers[0].id === id).id;
  const event = async () => eventOf(await fired({ config: { path: '/' }, key: randomUUID() }));
  const unique = () => `${url}/page/${randomUUID()}`;
  const view = (name, page) => ({
    command: () => [name],
    mcp: () => [name],
    library: () => library[name](),
    page,
  });
  const onOne = (name, before) => ({
    before,
    command: (id) => [name, id],
    mcp: (id) => [name, { id }],
    library: (id) => library[name](id),
    page: (id) => [name, { id }],
  });
  return {
    today: view('today', () => ['']),
    inbox: view('inbox'),
    status: view('status'),
    list: view('list', () => ['watchers']),
    'show, of a service': { ...onOne('show', () => 'w-4'), page: (id) => [`watcher?id=${id}`] },
    'remind, with a repeat': {
      before: randomUUID,
      command: (text) => ['remind', REPEAT, text],
      mcp: (text) => ['remind', { when: REPEAT, text }],
      library: (text) => library.remind(REPEAT, text),
      page: (text) => ['remind', { when: REPEAT, text }],
    },
    'add, with a pick': {
      before: unique,
      command: (page) => ['add', 'http', page, '--pick', 'Kettle sold out', '--changed'],
      mcp: (page) => ['add', { kind: 'http', config: { url: page, pick: 'Kettle sold out', changed: true } }],
      library: (page) =>
        added({ kind: 'http', config: { url: page, pick: 'Kettle sold out', changed: true } }),
    },
    ignore: onOne('ignore', async () =>
      eventOf(await fired({ kind: 'http', config: { url: unique(), changed: true } })),
    ),
    ack: onOne('ack', event),
    snooze: onOne('snooze', event),
    mute: {
      before: waiting,
      command: (id) => ['mute', id, '--until', '2h'],
      mcp: (id) => ['mute', { id, until: '2h' }],
      library: (id) => library.mute([id], { until: '2h' }),
      page: (id) => ['mute', { id, until: '2h' }],
    },
    renew: { ...onOne('renew', waiting), page: (id) => ['renew', { id, expires: '300d' }] },
    cancel: onOne('cancel', waiting),
    undo: {
      before: async (cancel) => cancel(await waiting()),
      command: () => ['undo'],
      library: () => library.undo(),
      page: (address) => ['undo', { id: new URL(address).searchParams.get('done') }],
    },
    ping: { command: () => ['ping', 'job-3', 'code=0'] },
  };
}

/** Starts the servers that stay, and gives a way to make a call by each interface. */
async function interfacesOf(home) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [main, 'mcp', '--home', home], env: ENV }),
  );
  const server = spawn(process.execPath, [main, 'serve', '--port', '0', '--home', home], { env: ENV });
  const root = String((await once(server.stdout, 'data'))[0]).trim();
  const calls = {
    command: (words) => run(node(main, ...words, '--json', '--home', home)),
    async mcp([name, input = {}]) {
      const { isError, content } = await client.callTool({ name, arguments: input });
      assert(!isError, content[0].text);
    },
    library: (called) => called,
    // A form's time includes the page that it leads to.
    async page([address, form]) {
      const body = form && new URLSearchParams({ ...form, once: randomUUID() });
      const response = await fetch(new URL(address, root), form && { method: 'POST', body });
      assert.equal(response.status, 200, await response.text());
      return response.url;
    },
  };
  return { calls, close: () => client.close().finally(() => server.kill()) };
}

export async function features() {
  const { openWatchers } = await import('../dist/index.js');
  const long = samplePages().toSorted((a, b) => a.length - b.length)[100];
  let visitors = 0;
  const site = http.createServer((_request, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(Buffer.concat([Buffer.from(`<p>Kettle sold out</p><p>Visitors: ${visitors++}</p>`), long])),
  );
  const url = `http://127.0.0.1:${await listen(site)}`;
  const times = {};
  for (const size of SIZES) {
    const home = makeHome(
      'features',
      mixed(size, url),
      `[channels.hook]\ntype = "webhook"\nurl = "${url}/hook"\n`,
    );
    const library = openWatchers({ home });
    await library.sweep();
    const { calls, close } = await interfacesOf(home);
    const table = featuresOf(library, url);
    try {
      for (const [name, feature] of Object.entries(table))
        for (const [way, call] of Object.entries(calls)) {
          const taken = [];
          for (let round = 0; feature[way] && round < ROUNDS; round++) {
            const about = await feature.before?.(
              name === 'undo' ? (id) => call(table.cancel[way](id)) : undefined,
            );
            const start = performance.now();
            await call(feature[way](about));
            taken.push(performance.now() - start);
          }
          ((times[name] ??= {})[way] ??= []).push(median(taken)?.toFixed(0));
        }
    } finally {
      await close();
    }
  }
  console.log(
    '\n| Milliseconds with 10 and 10,000 watchers | Command | MCP | Library | Page |\n|---|---|---|---|---|',
  );
  for (const [name, ways] of Object.entries(times))
    printRow(
      name.replace(/^\w+/, '`$&`'),
      ...Object.values(ways).map((each) => each.filter(Boolean).join('; ')),
    );
}
