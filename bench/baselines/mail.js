// The obvious way to check mail watchers: a connection and a SEARCH for each, as many at once as the server allows.
import { ImapFlow } from 'imapflow';

const [port, watchers] = process.argv.slice(2).map(Number);
const DOVECOT_CONNECTION_LIMIT = 10;
let next = 0;
let found = 0;

async function work() {
  while (next < watchers) {
    const from = `v${next++}@vendor.example`;
    const client = new ImapFlow({
      host: '127.0.0.1',
      port,
      doSTARTTLS: false,
      auth: { user: 'me@example.com', pass: 'secret' },
      logger: false,
    });
    await client.connect();
    await client.mailboxOpen('INBOX', { readOnly: true });
    const uids = await client.search({ from, since: new Date() }, { uid: true });
    found += uids.length;
    await client.logout();
  }
}

await Promise.all(Array.from({ length: DOVECOT_CONNECTION_LIMIT - 1 }, work));
console.log(found);
