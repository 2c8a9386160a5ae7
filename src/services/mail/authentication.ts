import { domainOf, isParty } from './addresses.js';

/** Removes comments and quoted strings, which can hold text that the sender chose, such as "dmarc=pass". */
function withoutCommentsOrQuotes(header: string): string {
  let kept = '';
  let depth = 0;
  let inQuotes = false;
  for (const [token] of header.matchAll(/\\.|./gs)) {
    if (token === '"' && depth === 0) inQuotes = !inQuotes;
    else if (inQuotes) continue;
    else if (token === '(') depth++;
    else if (token === ')') depth = Math.max(0, depth - 1);
    else if (depth === 0) kept += token;
  }
  return kept.toLowerCase();
}

function authenticatesDomain(result: string, domain: string): boolean {
  const [verdict, ...properties] = result
    .trim()
    .replace(/\s*=\s*/g, '=')
    .split(/\s+/);
  const property = (name: string) =>
    properties.find((each) => each.startsWith(`${name}=`))?.slice(name.length + 1);
  if (verdict === 'dmarc=pass') return domainOf(property('header.from') ?? domain) === domain;
  const signer = domainOf(property('header.d') ?? property('header.i') ?? '');
  return (
    verdict === 'dkim=pass' &&
    signer.includes('.') &&
    (isParty(`@${domain}`, signer) || isParty(`@${signer}`, domain))
  );
}

/** Microsoft writes no server id in the header, so its users set `authserv_id` to this value. */
const NO_ID = 'none';
const VERDICT = /^\s*(spf|dkim|dmarc)\s*=\s*(\w+)/;

/**
 * Finds the topmost Authentication-Results header that has an SPF, DKIM or DMARC verdict. The receiving server adds its
 * header at the top, so the sender may have forged any lower header.
 */
export function decidingHeader(
  headers: readonly string[],
): { server: string; results: string[]; verdicts: string[] } | undefined {
  for (const header of headers) {
    const results = withoutCommentsOrQuotes(header).split(';');
    const verdicts = results.flatMap((result) => VERDICT.exec(result)?.slice(1).join('=') ?? []);
    const [start = ''] = results;
    const server = start.includes('=') ? NO_ID : (start.trim().split(/\s/, 1)[0] ?? '');
    if (verdicts.length > 0) return { server, results, verdicts };
  }
  return undefined;
}

export function isOurServer(server: string, authservId: string): boolean {
  const ours = authservId.toLowerCase();
  return server === ours || (ours !== NO_ID && server.endsWith(`.${ours}`));
}

/**
 * Tells whether the topmost DMARC verdict is a failure. Without `authservId` any server's verdict counts, because a
 * forger gains nothing by writing a failure.
 */
export function hasFailedDmarc(headers: readonly string[], authservId: string | undefined): boolean {
  const verdict = headers
    .flatMap((header) => decidingHeader([header]) ?? [])
    .filter(({ server }) => authservId === undefined || isOurServer(server, authservId))
    .flatMap(({ verdicts }) => verdicts)
    .find((each) => each.startsWith('dmarc='));
  return verdict === 'dmarc=fail';
}

/** Tells whether the account's own server verified the sender's domain by DMARC or aligned DKIM. */
export function isAuthenticated(headers: readonly string[], authservId: string, sender: string): boolean {
  const header = decidingHeader(headers);
  if (!header || !isOurServer(header.server, authservId)) return false;
  return header.results.some((result) => authenticatesDomain(result, domainOf(sender)));
}
