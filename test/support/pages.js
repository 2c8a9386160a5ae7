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

/** A PDF with one line of text for each string of each page, or a text at a place for each [x, y, text], as in ISO 32000-1, annex H. */
export function pdf(
  pages,
  { madeAt = '20270104120000', trailer = '', font = '/Type1 /BaseFont /Helvetica', field } = {},
) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ')}] >>`,
    `<< /Type /Font /Subtype ${font} >>`,
    `<< /CreationDate (D:${madeAt}Z) >>`,
    ...pages.flatMap((lines, index) => {
      const text = `BT /F1 12 Tf 14 TL 72 720 Td ${lines.map((line) => (Array.isArray(line) ? `1 0 0 1 ${line[0]} ${line[1]} Tm (${line[2]}) Tj` : `(${line}) Tj T*`)).join(' ')} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents ${6 + 2 * index} 0 R ${field ? `/Annots [<< /Type /Annot /Subtype /Widget /FT /Tx /T (f) /V (${field}) /Rect [200 716 300 732] >>]` : ''} >>`,
        `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
      ];
    }),
  ];
  let body = '%PDF-1.4\n';
  const entries = objects.map((object, index) => {
    const entry = `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const size = objects.length + 1;
  body += `xref\n0 ${size}\n0000000000 65535 f \n${entries.join('')}trailer\n<< /Size ${size} /Root 1 0 R /Info 4 0 R ${trailer} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return { headers: { 'content-type': 'application/pdf' }, body };
}
