import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { networkFailure } from '../../src/system/network-failure.js';
import { TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';

/** Runs a command in a network namespace of its own, which has only a loopback interface. Nothing can leave it. */
const isolated = (setUp = 'true') => [
  'unshare',
  '--map-root-user',
  '--net',
  'sh',
  '-c',
  `PATH=$PATH:/usr/sbin:/sbin && ip link set lo up && ${setUp} && exec "$@"`,
  'sh',
];
const canIsolate = spawnSync('unshare', [...isolated().slice(1), 'true']).status === 0;
/** An address that is reserved for documentation. */
const FAR = '192.0.2.1';

function homeWith(watchers) {
  const t = new TestHome();
  t.registry = Object.entries(watchers).map(([id, [kind, config]]) => t.handWritten(id, kind, config));
  return t;
}

const reaching = (address) => ({
  up: ['http', { url: `http://${address}/` }],
  down: ['http', { url: `http://${address}/`, down: true }],
  open: ['port_open', { address }],
  closed: ['port_open', { address, down: true }],
});

test('a network that is unreachable is a problem, and the watchers fire when it is back', async () => {
  const { port } = await webServer();
  const t = homeWith(reaching(`127.0.0.1:${port}`));
  expect(await t.told({ env: { TEST_OFFLINE: String(port) } })).toEqual([
    'could_not_check up down open closed',
  ]);
  expect((await t.told()).toSorted()).toEqual(['triggered open', 'triggered up']);
});

test('a host that cannot be reached by IPv4 is not blamed on a missing IPv6', () => {
  const failure = (...codes) => networkFailure(new AggregateError(codes.map((code) => ({ code }))), 'host');
  expect(failure('ENETUNREACH', 'EHOSTUNREACH').reason).toBe('unreachable');
  expect(failure('ENETUNREACH', 'ENETUNREACH').reason).toBe('offline');
});

test.runIf(canIsolate)('with no network at all, every check of another host is a problem', async () => {
  const url = `http://${FAR}/`;
  const watchers = {
    ...reaching(`${FAR}:80`),
    text: ['http', { url, text: 'Sold out', absent: true }],
    feed: ['feed', { url }],
    price: ['price', { url, below: 5 }],
    certificate: ['certificate', { address: FAR }],
  };
  const t = homeWith(watchers);
  expect(await t.told({ wrapper: isolated() })).toEqual([
    `could_not_check ${Object.keys(watchers).join(' ')}`,
  ]);
  for (const entry of t.registry) expect(entry.last_error).toContain('no network');
});

test.runIf(canIsolate)(
  'with no interface but loopback, a host that is unreachable is a problem too',
  async () => {
    const t = homeWith(reaching(`${FAR}:80`));
    const wrapper = isolated(`ip route add unreachable ${FAR}`);
    expect(await t.told({ wrapper })).toEqual(['could_not_check up down open closed']);
    for (const entry of t.registry) expect(entry.last_error).toContain('no network');
  },
);

test.runIf(canIsolate).each(['127.0.0.1', 'localhost'])('with no network, %s still answers', async (host) => {
  const t = homeWith(reaching(`${host}:8080`));
  expect((await t.told({ wrapper: isolated() })).toSorted()).toEqual(['triggered closed', 'triggered down']);
});
