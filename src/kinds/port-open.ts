import { keyed } from '../core/errors.js';
import { field, required } from '../core/fields.js';
import { quoted } from '../core/text.js';
import { networkFailure } from '../system/network-failure.js';
import { defineKind } from './kind.js';
import { answerToNetworkFailure } from './reachability.js';

function parseAddress(address: string): { host: string; port: number } {
  const [, bracketed, name, port] =
    /^(?:\[([\da-f:.]+(?:%\w+)?)\]|([^\s:/@[\]]+)):(\d{1,5})$/i.exec(address) ?? [];
  return { host: bracketed ?? name ?? '', port: Number(port) };
}

async function connectTo(address: string, signal: AbortSignal): Promise<void> {
  const [{ connect }, { DIALLING }] = await Promise.all([
    import('node:net'),
    import('../system/dialling.js'),
  ]);
  return new Promise((resolve, reject) => {
    const socket = connect({ ...parseAddress(address), ...DIALLING, signal }, () => {
      socket.destroy();
      resolve();
    });
    socket.on('error', (error) => reject(networkFailure(error, address, signal)));
  });
}

export const portOpen = defineKind({
  summary: 'a TCP port accepts connections, or does not',
  example: 'localhost:5432 --then "Run the migrations."',
  fields: {
    address: required(field.text('host:port')),
    down: field.flag('Yes when the port does not accept a connection'),
  },
  facts: ({ down }) => ({ reportsState: true, isService: down === true }),
  title: ({ address, down }) => `${address} is ${down ? 'down' : 'open'}`,
  whyInvalid({ address }) {
    const { port } = parseAddress(address);
    return port >= 1 && port <= 65_535
      ? undefined
      : keyed`{address} ${quoted(address)} is not host:port. Write it like localhost:5432 or [::1]:5432.`;
  },
  check: ({ address, down }, _memory, { signal }) =>
    connectTo(address, signal).then(
      () => ({ yes: !down, seen: `${address} accepts connections` }),
      (error: unknown) => answerToNetworkFailure(error, parseAddress(address).host, down),
    ),
});
