import { isIP } from 'node:net';
import { connect, type DetailedPeerCertificate } from 'node:tls';
import { Problem } from '../../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import { DIALLING } from '../../system/dialling.js';
import { networkFailure } from '../../system/network-failure.js';
import { readText } from '../../system/read-text.js';
import type { Answer } from '../kind.js';
import type { Config } from './certificate-fields.js';
import { answerToEnd, type EndingContext } from './ending.js';

interface Handshake {
  /** The server's own certificate comes first. */
  chain: DetailedPeerCertificate[];
  /** One reason why the certificate is not trusted. There may be more reasons. */
  fault: string | undefined;
}

const FAULTS: [RegExp, string][] = [
  [/ALTNAME|HOSTNAME/, 'it is for another name'],
  [/NOT_YET_VALID/, 'it has not begun'],
  [/HAS_EXPIRED/, 'it has expired'],
  [/SELF_SIGNED|ISSUER|LEAF_SIGNATURE/, 'its chain leads to no trusted authority'],
];

function chainFrom(leaf: DetailedPeerCertificate): DetailedPeerCertificate[] {
  const chain: DetailedPeerCertificate[] = [];
  // A root is its own issuer.
  for (let next = leaf; next?.valid_to && !chain.includes(next); next = next.issuerCertificate)
    chain.push(next);
  return chain;
}

function shakeHands(site: URL, ca: string | undefined, signal: AbortSignal): Promise<Handshake> {
  const host = site.hostname.replace(/^\[|\]$/g, '');
  const target = { host, port: Number(site.port || 443), servername: isIP(host) ? undefined : host };
  // Untrusted certificates are accepted because they are what must be reported. No data is sent on the connection.
  const options = { ...DIALLING, ...target, ca, signal, rejectUnauthorized: false };
  return new Promise((resolve, reject) => {
    const socket = connect(options, () => {
      const fault = socket.authorized ? undefined : String(socket.authorizationError);
      resolve({ chain: chainFrom(socket.getPeerCertificate(true)), fault });
      socket.destroy();
    });
    socket.on('error', (error) => reject(networkFailure(error, site.host, signal)));
  });
}

function authorityIn(file: string): string {
  const text = readText(file, MAX_SETTINGS_BYTES);
  if (text?.includes('CERTIFICATE-----')) return text;
  throw new Problem(
    'config',
    `ca_file ${file} is missing or holds no certificate`,
    'Give a file in PEM format.',
  );
}

export async function checkCertificate(
  site: URL,
  config: Config,
  context: EndingContext,
): Promise<Answer<never>> {
  const ca = config.ca_file && authorityIn(context.home.resolve(config.ca_file));
  const { chain, fault } = await shakeHands(site, ca, context.signal);
  const endOf = (each: DetailedPeerCertificate) => Date.parse(each.valid_to);
  const [first] = chain.toSorted((a, b) => endOf(a) - endOf(b));
  if (!first) throw new Problem('tls', `${site.host} showed no certificate`, 'Check the address and port.');
  const what =
    first === chain[0]
      ? `the certificate of ${site.host}`
      : `the certificate of ${String(first.subject.CN ?? 'an authority')}, in the chain of ${site.host},`;
  const answer = answerToEnd(what, endOf(first), config.lead_days ?? 14, context);
  if (fault === undefined) return answer;
  const reason = FAULTS.find(([codes]) => codes.test(fault))?.[1] ?? 'it is refused';
  return {
    yes: true,
    seen: `${answer.seen}, and is not valid now: ${reason} (${fault})`,
    data: { ...answer.data, invalid: fault },
  };
}
