const SIGNS: Record<string, string> = {
  US$: 'USD',
  AU$: 'AUD',
  A$: 'AUD',
  CA$: 'CAD',
  C$: 'CAD',
  NZ$: 'NZD',
  HK$: 'HKD',
  S$: 'SGD',
  R$: 'BRL',
  '€': 'EUR',
  euro: 'EUR',
  euros: 'EUR',
  '£': 'GBP',
  '₹': 'INR',
  '₽': 'RUB',
  руб: 'RUB',
  р: 'RUB',
  '₴': 'UAH',
  грн: 'UAH',
  zł: 'PLN',
  Kč: 'CZK',
  Ft: 'HUF',
  lei: 'RON',
  лв: 'BGN',
  '₺': 'TRY',
  TL: 'TRY',
  '₪': 'ILS',
  '₩': 'KRW',
  원: 'KRW',
  円: 'JPY',
  元: 'CNY',
  '฿': 'THB',
  '₫': 'VND',
  đ: 'VND',
  Rp: 'IDR',
  RM: 'MYR',
  '₱': 'PHP',
  Fr: 'CHF',
};
/** Signs that several currencies use. */
const SHARED: Record<string, RegExp> = {
  $: /^(..D|MXN|ARS|CLP|COP|UYU|BRL)$/,
  kr: /^(SEK|NOK|DKK|ISK)$/,
  '¥': /^(JPY|CNY)$/,
  Rs: /^(INR|PKR|LKR|NPR|MUR)$/,
};

const BY_NAME = new Map([
  ...Object.entries(SIGNS).map(([sign, code]) => [sign.toLowerCase(), code] as const),
  ...Object.keys(SHARED).map((sign) => [sign.toLowerCase(), sign] as const),
]);
const CODES = new Set(Intl.supportedValuesOf('currency'));

/** Gives the currency code for a sign or word. A sign that several currencies share is returned as it is. */
export function currencyNamed(name = ''): string | undefined {
  if (CODES.has(name)) return name;
  return BY_NAME.get(name.toLowerCase()) ?? /\p{Sc}/u.exec(name)?.[0];
}

export function currencyBeside({ before, after }: { before: string; after: string }): string | undefined {
  const named = [
    /(\p{L}{0,2}\p{Sc}|\p{L}+)\.?\s?$/u.exec(before)?.[1],
    /^(?:[.,][-–]+)?\s?(\p{L}{0,2}\p{Sc}|\p{L}+)/u.exec(after)?.[1],
  ].flatMap((name) => currencyNamed(name) ?? []);
  return named.find((name) => CODES.has(name)) ?? named[0];
}

export function mayBeSameCurrency(one: string | undefined, other: string | undefined): boolean {
  if (one === undefined || other === undefined || one === other) return true;
  return Boolean(SHARED[one]?.test(other) ?? SHARED[other]?.test(one));
}

/** Formats a price like "1,299.00 EUR". */
export function formatPrice(amount: number, currency: string | undefined): string {
  const digits = amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 8 });
  return currency ? `${digits} ${currency}` : digits;
}
