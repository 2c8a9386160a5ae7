import { DAY } from '../../core/duration.js';
import { parseWebUrl } from '../../system/http.js';
import { defineKind } from '../kind.js';
import { fields } from './certificate-fields.js';

function siteOf(address: unknown): URL | undefined {
  const text = String(address);
  const url = parseWebUrl(text.includes('://') ? text : `https://${text}`);
  return url?.protocol === 'https:' && !url.username && !url.password ? url : undefined;
}

export const certificate = defineKind({
  summary: 'a TLS certificate ends soon, or is not valid',
  example: 'shop.example --every 1d --escalate "Renew it."',
  fields,
  title: ({ address }) => `The certificate of ${siteOf(address)?.host} needs renewing`,
  whyInvalid: ({ address }) =>
    siteOf(address) ? undefined : 'address is not a host. Write it like shop.example or mail.example:993.',
  link: ({ address }) => siteOf(address)?.origin,
  reportsState: () => true,
  defaultLife: 365 * DAY,
  check: async (config, _memory, context) =>
    (await import('./check-certificate.js')).checkCertificate(siteOf(config.address) as URL, config, context),
});
