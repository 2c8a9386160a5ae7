export const jsonLd = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;

export const productPage = (offer) =>
  `<h1>Kettle</h1>${jsonLd({ '@type': 'Product', name: 'Kettle', offers: { '@type': 'Offer', priceCurrency: 'EUR', ...offer } })}`;

export function rss(...titles) {
  const item = (title) =>
    `<item><title>${title}</title><link>/posts/${encodeURI(title)}</link><guid>id ${title}</guid></item>`;
  return `<?xml version="1.0"?><rss version="2.0"><channel><title>Blog</title>${titles.map(item).join('')}</channel></rss>`;
}

/** As in RFC 9083, section 5.3. */
export const rdapDomain = (end) => ({
  objectClassName: 'domain',
  events: [
    { eventAction: 'registration', eventDate: '1990-12-31T23:59:59Z' },
    ...(end ? [{ eventAction: 'expiration', eventDate: end }] : []),
  ],
});

/** A registry's record that links to the registrar's, as those of .com do. */
export const rdapThinDomain = (end, registrarUrl, status = ['active']) => ({
  ...rdapDomain(end),
  status,
  links: [{ rel: 'related', type: 'application/rdap+json', href: registrarUrl }],
});

export const html = (body) => ({ headers: { 'content-type': 'text/html; charset=utf-8' }, body });
