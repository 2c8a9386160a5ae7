import { domainToASCII } from 'node:url';

/**
 * Returns the canonical spelling of an address or domain. In the local part only ASCII letters are lowercased, because
 * some other capitals would turn into ASCII look-alikes.
 */
export function normalAddress(address: string): string {
  const at = address.lastIndexOf('@');
  const domain = address.slice(at + 1);
  const local = address.slice(0, at + 1).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return local + (/^[\p{L}\p{M}\d.-]+$/u.test(domain) ? domainToASCII(domain) : domain);
}

export function domainOf(address: string): string {
  return address.slice(address.lastIndexOf('@') + 1);
}

/** Removes the +tag from an address, because `support+881@` is delivered to `support@`. */
export function mailboxOf(address: string): string {
  return address.replace(/^([^+@]+)\+[^@]*@/, '$1@');
}

/** Tells whether an address belongs to a party. A party is an exact address, or a domain with its subdomains. */
export function isParty(address: string, party: string): boolean {
  if (party.includes('@')) return address === party;
  return address.includes('@') && `.${domainOf(address)}`.endsWith(`.${party}`);
}
