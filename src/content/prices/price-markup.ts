const STRUCK = /<(del|s|strike)(?:\s[^<>]*)?>[^]{0,600}?<\/\1>/gi;
const STYLED_STRUCK = /<(\w+)\s[^<>]{0,300}line-through[^<>]{0,300}>[^]{0,600}?<\/\1>/gi;
const CENTS =
  /(?<=\d)[.,]?((?:\s*<\/\w+>){0,3}\s*<(?:sup|small|\w+\s[^<>]{0,200}(?:(?<![a-z])cents?\b|decimal|fraction))[^<>]{0,200}>)\s*[.,]?(\d\d)(?!\d)/gi;

const TWO_DIGITS_APART = /(?<=\d)(<\/\w+><\w+[^<>]{0,200}>)(\d\d)(?=<\/)/g;

const TENTH_OF_A_CENT = /(?<=\d[.,]\d\d<sup[^<>]{0,200}>9)(?=<\/sup>)/gi;
const FOOTNOTE = /(?<=\d)<sup[^<>]{0,200}>\d\)?<\/sup>/gi;

/**
 * Marks two raised or cent-styled digits as the cents. A single raised digit is dropped as a footnote, except
 * the 9 that ends a fuel price.
 */
export function withCentsMarked(markup: string): string {
  return markup.replace(CENTS, '$1.$2').replace(TENTH_OF_A_CENT, '0').replace(FOOTNOTE, ' ');
}

/** Removes struck-out prices, which are old ones, and marks two last digits in an element of their own as the cents. */
export function normalisePriceMarkup(markup: string): string {
  const current = markup.replace(STRUCK, ' ').replace(STYLED_STRUCK, ' ');
  return withCentsMarked(current).replace(TWO_DIGITS_APART, '$1.$2');
}

export function isStruck({ name, attribs }: { name: string; attribs: Record<string, string> }): boolean {
  return /^(del|s|strike)$/.test(name) || `${attribs.style} ${attribs.class}`.includes('line-through');
}
