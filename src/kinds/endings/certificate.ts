import { DAY } from '../../core/duration.js';
import { keyed } from '../../core/errors.js';
import { parseWebUrl } from '../../system/http.js';
import { defineKind } from '../kind.js';
import { fields, type Config } from './certificate-fields.js';

function siteOf(address: unknown): URL | undefined {
  const text = String(address);
  const url = parseWebUrl(text.includes('://') ? text : `https://${text}`);
  return url?.protocol === 'https:' && !url.username && !url.password ? url : undefined;
}

const STARTTLS_PORTS = { smtp: [25, 587], imap: [143], pop3: [110] } as const;
const PROTOCOLS = Object.keys(STARTTLS_PORTS) as (keyof typeof STARTTLS_PORTS)[];

const protocolAt = (site: URL | undefined) =>
  PROTOCOLS.find((name) => STARTTLS_PORTS[name].some((port) => String(port) === site?.port));

/** The server to ask, and how. A protocol implies its usual port, and a usual port its protocol. */
export function serverOf({ address, starttls }: Config) {
  const site = siteOf(address) as URL;
  // A URL drops the port 443, so the address itself shows whether a port was given.
  if (starttls && !site.port && !/:443\b/.test(address)) site.port = String(STARTTLS_PORTS[starttls][0]);
  return { site, starttls: starttls ?? protocolAt(site) };
}

export const certificate = defineKind({
  summary: 'a TLS certificate ends soon, or is not valid',
  example: 'shop.example --every 1d --then "Renew it."',
  fields,
  title: ({ address }) => `The certificate of ${siteOf(address)?.host} needs renewing`,
  facts: ({ address, starttls }) => ({
    reportsState: true,
    hasDoubts: true,
    defaultLife: 365 * DAY,
    get link() {
      return starttls || protocolAt(siteOf(address)) ? undefined : siteOf(address)?.origin;
    },
  }),
  whyInvalid: ({ address }) =>
    siteOf(address)
      ? undefined
      : keyed`{address} is not a host. Write it like shop.example or mail.example:993.`,
  async check(config, _memory, context) {
    const { site, starttls } = serverOf(config);
    return (await import('./check-certificate.js')).checkCertificate(site, { ...config, starttls }, context);
  },
});
