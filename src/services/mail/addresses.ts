import { domainToASCII } from 'node:url';

/** One spelling for each address or domain. Only ASCII letters are folded: others have look-alike capitals. */
export function normalAddress(address: string): string {
  const at = address.lastIndexOf('@');
  const domain = address.slice(at + 1);
  const local = address.slice(0, at + 1).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return local + (/^[\p{L}\p{M}\d.-]+$/u.test(domain) ? domainToASCII(domain) : domain);
}

export function domainOf(address: string): string {
  return address.slice(address.lastIndexOf('@') + 1);
}

/** The address without its +tag: `support+881@` is delivered to `support@`. */
export function mailboxOf(address: string): string {
  return address.replace(/^([^+@]+)\+[^@]*@/, '$1@');
}

/** An address is compared whole. A domain covers its subdomains. */
export function isParty(address: string, party: string): boolean {
  if (party.includes('@')) return address === party;
  return address.includes('@') && `.${domainOf(address)}`.endsWith(`.${party}`);
}
