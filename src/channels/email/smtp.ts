import { isIP } from 'node:net';
import os from 'node:os';
import { Readable } from 'node:stream';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import XOAuth2 from 'nodemailer/lib/xoauth2';
import { messageOf, Problem } from '../../core/errors.js';
import type { Home } from '../../home/home.js';
import { credentialsOf, transportOf } from '../../services/mail/login.js';
import type { Sender } from '../channel.js';
import { compose } from './compose.js';
import { bareAddress, type Config } from './fields.js';

/**
 * Chooses the name for EHLO. Relays refuse an IP address, which is nodemailer's fallback, and often refuse a name with
 * no dot.
 */
function ehloName(senderDomain: string): string {
  const name = os.hostname().replace(/[^\w.-]/g, '');
  if (isIP(name) || name === '') return senderDomain;
  return name.includes('.') ? name : `${name}.${senderDomain}`;
}

/**
 * Runs one step of the SMTP session. nodemailer reports some failures through the callback, and others only as events.
 */
function step(
  connection: SMTPConnection,
  signal: AbortSignal,
  start: (done: (error?: Error | null) => void) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const closed = () => done(new Error('the connection closed'));
    const late = () => done(new Error('no answer in time'));
    const done = (error?: Error | null) => {
      connection.off('error', done).off('end', closed);
      signal.removeEventListener('abort', late);
      if (error) reject(error);
      else resolve();
    };
    connection.on('error', done).on('end', closed);
    signal.addEventListener('abort', late);
    start(done);
  });
}

export async function openSmtp(config: Config, home: Home, table: string): Promise<Sender> {
  const { security, port, tls } = transportOf(home, config, { tls: 465, starttls: 587, none: 25 });
  const { pass, accessToken } = await credentialsOf(home, config, table);
  const { host, user } = config;
  const from = bareAddress(config.from);
  const domain = from.slice(from.lastIndexOf('@') + 1);
  let current: SMTPConnection | undefined;

  function close(): void {
    current?.close();
    current = undefined;
  }

  async function connected(signal: AbortSignal): Promise<SMTPConnection> {
    if (current) return current;
    const name = config.ehlo_name ?? ehloName(domain);
    const connection = new SMTPConnection({
      host,
      port,
      name,
      tls,
      secure: security === 'tls',
      requireTLS: security === 'starttls',
      ignoreTLS: security === 'none',
      // A graceful close waits for the server, and a server that hangs would keep the process alive.
      socketCloseTimeout: 0,
    });
    const forget = () => {
      if (current === connection) current = undefined;
    };
    current = connection.on('error', forget).on('end', forget);
    await step(connection, signal, (done) => connection.connect(done));
    const login = accessToken ? { user, oauth2: new XOAuth2({ user, accessToken }) } : { user, pass };
    if (user) await step(connection, signal, (done) => connection.login(login, done));
    return connection;
  }

  return {
    close,
    async verify(signal) {
      await connected(signal).catch((error: unknown) => {
        throw new Problem(
          'smtp',
          `${host}: ${messageOf(error)}`,
          `Check host, port, security, user and password of ${table}.`,
        );
      });
    },
    async send(rendered, recipient, signal) {
      const raw = await compose(rendered, config, domain);
      // A dropped connection gives the same error before and after the body is sent. Delivery is in doubt only once
      // nodemailer has begun to read the body.
      let bodySent = false;
      const body = new Readable({
        read() {
          bodySent = true;
          this.push(raw);
          this.push(null);
        },
      });
      try {
        const connection = await connected(signal);
        await step(connection, signal, (done) => connection.send({ from, to: recipient }, body, done));
        return 'taken';
      } catch (error) {
        close();
        const { responseCode, command } = error as { responseCode?: number; command?: string };
        const aboutThisMail =
          responseCode !== undefined && responseCode !== 421 && (command === 'RCPT TO' || command === 'DATA');
        return {
          error: `${host}: ${messageOf(error)}`,
          in_doubt: bodySent && responseCode === undefined,
          wide: !aboutThisMail,
        };
      }
    },
  };
}
