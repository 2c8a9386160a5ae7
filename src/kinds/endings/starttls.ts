// This file takes a mail server's plain connection to the point at which the TLS handshake begins. It never logs in.
import { connect, isIPv6, type Socket } from 'node:net';
import { Problem } from '../../core/errors.js';
import { cut, oneLine, quoted } from '../../core/text.js';
import { DIALLING } from '../../system/dialling.js';
import { networkFailure } from '../../system/network-failure.js';
import type { Config } from './certificate-fields.js';

type Protocol = NonNullable<Config['starttls']>;

/** One turn of a dialogue. The greeting has no command. Lines that fit `interim` come before the verdict. */
interface Turn {
  command?: string;
  interim?: RegExp;
  success: RegExp;
}

const MOST_READ = 64 * 1024;
const SMTP_INTERIM = /^\d{3}-/;

/** Strict SMTP servers refuse a bare host name, but must take the client's address in brackets. */
const addressLiteral = ({ localAddress = '' }: Socket) =>
  `[${isIPv6(localAddress) ? 'IPv6:' : ''}${localAddress}]`;

const DIALOGUES: Record<Protocol, (socket: Socket) => Turn[]> = {
  smtp: (socket) => [
    { interim: SMTP_INTERIM, success: /^220\b/ },
    { command: `EHLO ${addressLiteral(socket)}`, interim: SMTP_INTERIM, success: /^250\b/ },
    { command: 'STARTTLS', interim: SMTP_INTERIM, success: /^220\b/ },
  ],
  imap: () => [
    { success: /^\* OK\b/i },
    { command: 'a STARTTLS', interim: /^\* (?!BYE)/i, success: /^a OK\b/i },
  ],
  pop3: () => [{ success: /^\+OK\b/ }, { command: 'STLS', success: /^\+OK\b/ }],
};

/** Connects, and gives the socket once the server has agreed to TLS. `shown` names the server in a problem. */
export function askForTls(
  protocol: Protocol,
  { host, port }: { host: string; port: number },
  shown: string,
  signal: AbortSignal,
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...DIALLING, host, port, signal });
    let turns: Turn[] = [];
    let unread = '';
    const fail = (what: string) => {
      const fix = 'Check the port and starttls, and that the server offers STARTTLS.';
      reject(new Problem('tls', `${shown} did not start TLS by ${protocol}: ${what}`, fix));
      socket.destroy();
    };
    const onEnd = () => fail('it closed the connection');
    const onData = (chunk: Buffer) => {
      if (socket.bytesRead > MOST_READ) return fail('its answer has no end');
      const lines = (unread + chunk.toString('latin1')).split('\n');
      unread = lines.pop() ?? '';
      const verdict = lines.find((line) => !turns[0]?.interim?.test(line));
      if (verdict === undefined) return;
      if (!turns.shift()?.success.test(verdict)) return fail(`it said ${quoted(cut(oneLine(verdict), 200))}`);
      if (turns[0]) socket.write(`${turns[0].command}\r\n`);
      else resolve(socket.off('data', onData).off('end', onEnd));
    };
    socket.on('connect', () => (turns = DIALOGUES[protocol](socket)));
    socket.on('data', onData).on('end', onEnd);
    socket.on('error', (error) => reject(networkFailure(error, shown, signal)));
  });
}
