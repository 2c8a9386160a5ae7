import { field, required } from '../core/fields.js';
import { quoted } from '../core/text.js';
import { networkFailure } from '../system/network-failure.js';
import { defineKind } from './kind.js';
import { answerToSilence } from './reachability.js';

function parseAddress(address: string): { host: string; port: number } {
  const [, bracketed, name, port] =
    /^(?:\[([\da-f:.]+(?:%\w+)?)\]|([^\s:/@[\]]+)):(\d{1,5})$/i.exec(address) ?? [];
  return { host: bracketed ?? name ?? '', port: Number(port) };
}

async function connectTo(address: string, signal: AbortSignal): Promise<void> {
  const { connect } = await import('node:net');
  const { host, port } = parseAddress(address);
  // A server on "localhost" may listen on only one of the two, and the hosts file may name only the other.
  const attempts = (host.toLowerCase() === 'localhost' ? ['127.0.0.1', '::1'] : [host]).map(
    (each) =>
      new Promise<void>((resolve, reject) => {
        const socket = connect({ host: each, port, signal, autoSelectFamily: true }, () => {
          socket.destroy();
          resolve();
        });
        socket.on('error', reject);
      }),
  );
  await Promise.any(attempts).catch((error: unknown) => {
    throw networkFailure(error, address, signal);
  });
}

export const portOpen = defineKind({
  summary: 'a TCP port accepts connections, or does not',
  example: 'localhost:5432 --escalate "Run the migrations."',
  fields: { address: required(field.text('host:port')), down: field.flag('Yes when it does not') },
  title: ({ address, down }) => `${address} is ${down ? 'down' : 'open'}`,
  fault({ address }) {
    const { port } = parseAddress(address);
    return port >= 1 && port <= 65_535
      ? undefined
      : `address ${quoted(address)} is not host:port. Write it like localhost:5432 or [::1]:5432.`;
  },
  check: ({ address, down }, _memory, { signal }) =>
    connectTo(address, signal).then(
      () => ({ yes: !down, seen: `${address} accepts connections` }),
      (error: unknown) => answerToSilence(error, parseAddress(address).host, down),
    ),
});
