import { getDomain } from 'tldts';
import { hopeless } from '../../core/errors.js';
import { rdapServers, registrationOf, serverFor } from '../../services/rdap.js';
import { parseWebUrl } from '../../system/http.js';
import type { Answer } from '../kind.js';
import { answerToEnd, type EndingContext, ledgerLine } from './ending.js';

/** Gives the registered domain of a host or URL, in punycode. A registry does not know subdomains. */
export function registeredName(name: string): string {
  const host = parseWebUrl(name.includes('://') ? name : `https://${name}`)?.hostname;
  const registered = host && getDomain(host);
  if (!registered) throw hopeless('config', 'name is not a domain', 'Write it like shop.example.');
  return registered;
}

export async function checkDomain(
  given: string,
  leadDays: number,
  context: EndingContext,
): Promise<Answer<never>> {
  const { home, signal } = context;
  const name = registeredName(given);
  const undated = (detail: string) =>
    hopeless(
      'no_date',
      detail,
      `Look the date up at your registrar, and keep it in the ledger: ${ledgerLine(home, `Renew ${name}`, 'DATE', leadDays)} --repeat yearly`,
    );
  const server = serverFor(name, await context.shared('rdap', (over) => rdapServers(home, over)));
  if (!server) throw undated(`the registry of ${name} has no RDAP server`);
  const { end, lapse } = await registrationOf(name, server, home, signal);
  if (lapse)
    return { yes: true, seen: `${name} is being deleted: its status is ${lapse}`, data: { status: lapse } };
  if (end === undefined) throw undated(`the registry of ${name} does not say when it ends`);
  return answerToEnd(name, end, leadDays, context);
}
