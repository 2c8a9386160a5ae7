import { getDomain } from 'tldts';
import { hopeless, Problem } from '../../core/errors.js';
import { rdapServers, serverFor } from '../../services/rdap-servers.js';
import { type Registration, registrationAt, registrationOf } from '../../services/rdap.js';
import { parseWebUrl } from '../../system/http.js';
import { withDeadline } from '../../system/timers.js';
import type { Answer } from '../kind.js';
import { answerToEnd, type EndingContext, ledgerLine } from './ending.js';

const AUTO_RENEWED = 'auto renew period';
/** Each of these statuses means trouble whatever the date says. The gravest comes first. */
const TROUBLES = [
  ['pending delete', 'is being deleted'],
  ['redemption period', 'is being deleted'],
  ['pending restore', 'has lapsed'],
  ['server hold', 'is suspended'],
  ['client hold', 'is suspended'],
  [AUTO_RENEWED, 'has passed its end, and its registry has extended it provisionally'],
] as const;

/** Gives the registered domain of a host or URL, in punycode. A registry does not know subdomains. */
export function registeredName(name: string): string {
  const host = parseWebUrl(name.includes('://') ? name : `https://${name}`)?.hostname;
  const registered = host && getDomain(host);
  if (!registered) throw hopeless('config', 'name is not a domain', 'Write it like shop.example.');
  return registered;
}

/** Registrars' servers often fail or hang. That must not lose the registry's answer, whose statuses show a lapse too. */
async function askRegistrar(
  url: string,
  { home, signal, timeout }: EndingContext,
): Promise<Registration | undefined> {
  const ask = (deadline: AbortSignal) =>
    registrationAt(url, home, deadline).catch((error: unknown) => {
      if (error instanceof Problem) return undefined;
      throw error;
    });
  return withDeadline(timeout / 3, ask, () => undefined, signal);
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
  const registry = await registrationOf(name, server, home, signal);
  const registrar = registry.registrarUrl ? await askRegistrar(registry.registrarUrl, context) : undefined;
  // A registry extends a lapsed domain by itself, so the earlier of the two dates counts.
  const ends = [registry.end, registrar?.end].filter((end) => end !== undefined);
  const dated = ends.length > 0 ? answerToEnd(name, Math.min(...ends), leadDays, context) : undefined;
  const statuses = [...registry.statuses, ...(registrar?.statuses ?? [])];
  const [status, trouble] = TROUBLES.find(([each]) => statuses.includes(each)) ?? [];
  if (status === undefined) {
    if (!dated) throw undated(`the registry of ${name} does not say when it ends`);
    const isUnconfirmed = registry.registrarUrl !== undefined && !registrar;
    return isUnconfirmed
      ? { ...dated, seen: `${dated.seen}, by its registry; its registrar did not answer` }
      : dated;
  }
  const seen = dated?.yes
    ? `${dated.seen}; its status is ${status}`
    : `${name} ${trouble}: its status is ${status}`;
  const data = { ...dated?.data, status };
  if (status !== AUTO_RENEWED || registrar?.end === undefined || dated?.yes)
    return { yes: true, seen, data, stage: dated?.stage };
  // This status stays for weeks after the owner has paid, but some registrars only repeat the registry's date.
  const why = 'its registrar gives a later end too, so it may have been paid for';
  return { yes: false, seen, data, maybes: [{ key: `extended:${registrar.end}`, seen, why, data }] };
}
