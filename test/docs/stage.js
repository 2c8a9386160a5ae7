// The machine on which the manual's examples run. Every host that they name is a loopback server here.
import fs from 'node:fs';
import tls from 'node:tls';
import { parse, stringify } from 'smol-toml';
import { expect } from 'vitest';
import { withAuthority } from '../support/authority.js';
import { useScratchCrontab } from '../support/crontab.js';
import { github } from '../support/github.js';
import { DAY, start, TestHome } from '../support/home.js';
import { mailbox, ME } from '../support/imap.js';
import { sent } from '../support/sent-mail.js';
import { productPage, rdapDomain, rss } from '../support/pages.js';
import { closedPort, listen, smtpServer, webServer } from '../support/servers.js';

const MONDAY_MORNING = '2027-01-04T08:00:00Z';
const ID = /\b[wle]-[0-9a-z]{5,10}\b/g;
const USUAL_CONFIG = `
timezone = "Europe/Berlin"
path = ["~/bin", "/usr/local/bin", "/usr/bin", "/bin"]
[channels.phone]
type = "ntfy"
url = "https://ntfy.example/topic"
[mail.main]
host = "imap.example.com"
user = "ada@example.com"
password = "secret"
[github]`;

/** Minutes and seconds depend on how quickly the test runs. */
const blurred = (text) => text.replace(/(?<=[ T]\d\d)(:\d\d)+/g, '').replace(/\b\d+(ms|s|m)\b/g, 'a moment');

export class Stage {
  t = new TestHome();
  /** What the shop's site answers, by path. */
  shop = {
    '/kettle': '<p>In stock: mugs</p><p class="stock">Sold out</p>',
    '/api/kettle': '{"price": 45}',
    '/terms': '<h1>Terms of sale</h1><p>30 days</p>',
    '/health': 'ok',
    '/toaster': productPage({ price: 45, availability: 'InStock' }),
    '/feed.xml': rss('Hello'),
    '/domain/shop.example': JSON.stringify(rdapDomain('2027-06-01T00:00:00Z')),
  };
  #ids = new Map();
  #config = {};
  #authority;
  #tlsServer;

  static async open({ configured }) {
    const stage = new Stage();
    await stage.#startServers();
    stage.#furnish();
    await stage.#fillMailbox();
    if (configured) {
      stage.configure(USUAL_CONFIG);
      await stage.t.ok('sweep');
    }
    return stage;
  }

  async #startServers() {
    let orders = 0;
    this.site = await webServer(({ url, method }) => {
      if (method === 'POST' || url.startsWith('/ping/')) return { body: '{}' };
      if (url.includes('/json?')) return { body: '' };
      if (url === '/api/orders') return { body: `{"orders": [{"id": 1}${orders++ ? ', {"id": 2}' : ''}]}` };
      return { status: url in this.shop ? 200 : 503, body: this.shop[url] };
    });
    this.shop['/rdap/dns.json'] = JSON.stringify({ services: [[['example'], [this.site.url]]] });
    this.box = await mailbox();
    this.relay = await smtpServer({ onAuth: (_login, _session, done) => done(null, { user: 'ada' }) });
    this.repo = await github();
    this.databasePort = await closedPort();
  }

  async serveCertificate() {
    this.#authority = withAuthority();
    this.t.env.SSL_CERT_FILE = this.#authority.t.path('root.pem');
    this.#tlsServer = tls.createServer();
    this.tlsPort = await listen(this.#tlsServer);
    // TLS goes by the real clock, so the story must not be in the past.
    this.t.travel(Math.max(0, Date.now() - this.t.now));
    this.renewCertificate();
  }

  /** Serves a certificate that ends 90 days after the story's time. */
  renewCertificate() {
    const days = Math.round((this.t.now - Date.now()) / DAY) + 90;
    this.#tlsServer.setSecureContext(this.#authority.issue('leaf', 'root', days));
  }

  #furnish() {
    fs.mkdirSync(this.t.path('Downloads'));
    const { t } = this;
    t.travelTo(MONDAY_MORNING);
    t.env.TZ = 'Europe/Berlin';
    t.installCommand();
    useScratchCrontab(t);
    for (const name of ['pass', 'gh', 'oama']) t.script(`bin/${name}`, 'echo secret');
    t.script('bin/dig', 'cat ~/dns');
    t.script('bin/build-release', 'while [ -e ~/dns ] && [ ! -e ~/built ]; do sleep 0.2; done');
    t.write('dns', '198.51.100.7');
    t.write('.taskrc');
    t.write('.apprise', `json://127.0.0.1:${this.site.port}/apprise\n`);
    for (const name of ['import.lock', 'import.log', 'budget.ods', 'out/report.csv', 'backups/db.dump'])
      this.touch(name);
  }

  async #fillMailbox() {
    const at = this.t.now - 3 * DAY;
    await this.box.create('Follow up');
    await this.box.receive(
      sent('claim@example.com', { to: 'claims@insurer.example', subject: 'Claim 4471', at }),
      sent('roof@example.com', { to: 'ann@roofer.example', subject: 'New roof', at }),
    );
  }

  /** Writes a file at the story's time. */
  touch(name, text) {
    fs.utimesSync(this.t.write(name, text), new Date(this.t.now), new Date(this.t.now));
  }

  /** The text as it applies to this machine. */
  localise(text) {
    return text
      .replace(/https:\/\/[\w.-]+/g, this.site.url)
      .replace(/(?<=add certificate |kind = "certificate"\naddress = ")[^\s"]+/, `127.0.0.1:${this.tlsPort}`)
      .replace('localhost:5432', `localhost:${this.databasePort}`)
      .replace(/\/(home|Users)\/ada\b/g, this.t.directory);
  }

  /** Lays a config example over what there is, with its servers and secrets replaced by ours. */
  configure(example) {
    const { t } = this;
    for (const [, name] of example.matchAll(/\benv = "(\w+)"/g)) t.env[name] = 'secret';
    for (const [, file] of example.matchAll(/\bfile = "~\/(.+?)"/g)) t.write(file, 'secret\n');
    const config = parse(this.localise(example));
    const loopback = { host: '127.0.0.1', security: 'none' };
    for (const account of Object.values(config.mail ?? {}))
      Object.assign(account, loopback, { port: this.box.port, user: ME });
    for (const channel of Object.values(config.channels ?? {})) {
      if (channel.type === 'email') Object.assign(channel, loopback, { port: this.relay.port });
      if (channel.type === 'telegram') channel.api_url = this.site.url;
    }
    if (config.github) config.github.api_url = this.repo.site.url;
    t.config(stringify(Object.assign(this.#config, config)));
  }

  /** An id that the page never showed being made stands for the first thing of its sort. */
  async #realId(shown) {
    const command = { w: ['list', '--all'], l: ['ledger', 'list', '--all'], e: ['inbox'] }[shown[0]];
    return this.#ids.get(shown) ?? (await this.t.json(...command))[0].id;
  }

  async shell(line) {
    const { t } = this;
    let command = this.localise(line);
    for (const id of new Set(line.match(ID))) command = command.replaceAll(id, await this.#realId(id));
    const env = { ...t.env, TEST_CLOCK_SHIFT: String(t.now - Date.now()) };
    const { code, stdout } = await start('bash', ['-c', `exec 2>&1\n${command}`], { cwd: t.directory, env })
      .done;
    return { code, output: stdout };
  }

  /** Each id on the page must stand for one real id throughout. */
  expectAsShown(actual, shown) {
    const real = actual.match(ID) ?? [];
    for (const [index, id] of (shown.match(ID) ?? []).entries())
      if (!this.#ids.has(id)) this.#ids.set(id, real[index]);
    expect(blurred(actual)).toBe(blurred(this.localise(shown).replace(ID, (id) => this.#ids.get(id))));
  }

  /** Lets time pass, and returns the text of all that cron's next sweep sends. */
  async later(time) {
    this.t.travel(time);
    const { messages, exit_code } = await this.t.json('sweep');
    expect(exit_code).toBe(0);
    return messages.map(({ text }) => `${text}\n`).join('');
  }
}
