import type { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { checkServerIdentity, connect } from 'node:tls';
import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import type { Maybe } from '../../core/phase.js';
import { certificatesIn, type Trust, trustOnly, usualTrust } from '../../system/authorities.js';
import { DIALLING } from '../../system/dialling.js';
import { networkFailure } from '../../system/network-failure.js';
import { readText } from '../../system/read-text.js';
import type { Answer } from '../kind.js';
import type { Config } from './certificate-fields.js';
import { endOf, pathToAuthority } from './certificate-path.js';
import { answerToEnd, type EndingContext } from './ending.js';
import { askForTls } from './starttls.js';

const LONGEST_DEFAULT_LEAD_DAYS = 14;
const OTHER_NAME = 'ERR_TLS_CERT_ALTNAME_INVALID';

interface Handshake {
  /** The server's own certificate comes first. */
  sent: X509Certificate[];
  /** One reason why the certificate is not trusted. There may be more reasons. */
  fault: string | undefined;
}

/** A fault has a `fix` if it leaves open whether the site itself answered. Such a fault is only a maybe. */
const FAULTS: { codes: RegExp; reason: string; fix?: string }[] = [
  {
    codes: /ALTNAME/,
    reason: 'it is for another name',
    fix: 'Check the address, and give the server a certificate for that name.',
  },
  {
    codes: /SELF_SIGNED|ISSUER|SIGNATURE/,
    reason: 'its chain leads to no trusted authority',
    fix: 'Make the server send its intermediate certificate. For a private authority, set ca_file.',
  },
  { codes: /NOT_YET_VALID/, reason: 'it has not begun' },
  { codes: /HAS_EXPIRED/, reason: 'it has expired' },
];

async function shakeHands(
  site: URL,
  { starttls }: Config,
  { secureContext }: Trust,
  signal: AbortSignal,
): Promise<Handshake> {
  const host = site.hostname.replace(/^\[|\]$/g, '');
  const target = { host, port: Number(site.port || 443), servername: isIP(host) ? undefined : host };
  const plain = starttls && (await askForTls(starttls, target, site.host, signal));
  // Untrusted certificates are accepted because they are what must be reported. No data is sent on the connection.
  const options = { ...DIALLING, ...target, socket: plain, secureContext, signal, rejectUnauthorized: false };
  return new Promise((resolve, reject) => {
    const socket = connect(options, () => {
      // Node skips the name once it has found another fault, but a stranger's expired certificate is not the site's.
      const isForAnother = checkServerIdentity(host, socket.getPeerCertificate()) !== undefined;
      const refusal = socket.authorized ? undefined : String(socket.authorizationError);
      const sent: X509Certificate[] = [];
      for (let next = socket.getPeerX509Certificate(); next; next = next.issuerCertificate) sent.push(next);
      resolve({ sent, fault: isForAnother ? OTHER_NAME : refusal });
      socket.destroy();
    });
    socket.on('error', (error) => reject(networkFailure(error, site.host, signal)));
  });
}

function trustIn(file: string): Trust {
  const authorities = certificatesIn(readText(file, MAX_SETTINGS_BYTES) ?? '');
  if (authorities.length > 0) return trustOnly(authorities);
  throw new Problem(
    'config',
    `ca_file ${file} is missing or holds no certificate`,
    'Give a file in PEM format.',
  );
}

/** Automatic renewal comes with a third or more of a certificate's life left, so a quarter means that it has failed. */
function defaultLeadDays(leaf: X509Certificate): number {
  return Math.min(LONGEST_DEFAULT_LEAD_DAYS, (endOf(leaf) - Date.parse(leaf.validFrom)) / 4 / DAY);
}

function nameOf({ subject }: X509Certificate): string {
  return /^CN=(.*)/m.exec(subject)?.[1] ?? 'an authority';
}

export async function checkCertificate(
  site: URL,
  config: Config,
  context: EndingContext,
): Promise<Answer<never>> {
  const { home, signal } = context;
  const trust = config.ca_file ? trustIn(home.resolve(config.ca_file)) : usualTrust(home.env);
  const { sent, fault } = await shakeHands(site, config, trust, signal);
  const [leaf] = sent;
  if (!leaf) throw new Problem('tls', `${site.host} showed no certificate`, 'Check the address and port.');
  const first = pathToAuthority(leaf, sent, trust).reduce((a, b) => (endOf(b) < endOf(a) ? b : a));
  const what =
    first === leaf
      ? `the certificate of ${site.host}`
      : `the certificate of ${nameOf(first)}, in the chain of ${site.host},`;
  const answer = answerToEnd(what, endOf(first), config.lead_days ?? defaultLeadDays(leaf), context);
  if (fault === undefined) return answer;
  const { reason = 'it is refused', fix } = FAULTS.find(({ codes }) => codes.test(fault)) ?? {};
  const seen = `${answer.seen}, and is not valid now: ${reason} (${fault})`;
  const data = { ...answer.data, invalid: fault };
  if (!fix) return { yes: true, seen, data, stage: answer.stage };
  const why = "a Wi-Fi portal or a firewall may have answered in the site's place";
  const maybe: Maybe = { key: `certificate:${reason}`, seen, why, data, fix };
  return { yes: false, seen, data, maybes: [maybe] };
}
