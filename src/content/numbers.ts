/**
 * How numbers are written: `any` for pages, which may follow any country's style, and `point` for commands
 * and JSON.
 */
export type Notation = 'any' | 'point';

export interface Numeral {
  /** The number, or NaN for digits that are no number, such as a date or a version. */
  value: number;
  written: string;
  /** The text just before and after the number, which may name a unit. */
  before: string;
  after: string;
}

const NUMERALS: Record<Notation, RegExp> = {
  any: /\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\p{L}\d,]|[\p{L}\d.]\.)\.\d+(?![.,]?\d)/gu,
  point: /(?:\d+(?:[.,]\d+)*|(?<![\p{L}\d.])\.\d+)(?:e[-+]?\d+(?![\p{L}\d]))?/giu,
};
const SCALES: [RegExp, number][] = [
  [/^(?:[kK]| ?(?:thousand|Tsd|тыс|tys))(?!\p{L})/u, 1e3],
  [/^ ?[万萬만]/, 1e4],
  [/^ ?lakhs?\b/i, 1e5],
  [/^(?:M| ?(?:[mM]illion(?:s|en)?|Mio|mln|млн))(?!\p{L})/u, 1e6],
  [/^ ?crores?\b/i, 1e7],
  [/^ ?(?:[bB]illion|bn|Mrd|млрд)(?!\p{L})/u, 1e9],
];
const BILLIONS: [RegExp, number] = [/^B(?!\p{L})/u, 1e9];
/** The zeros of Arabic, Persian, Devanagari, Bengali, Thai and full-width digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const BESIDE = 24;
/** Fuel, and the currencies that have a thousand small coins, are priced to three places. */
const DINARS = /(?<!\p{L})(KWD|KD|BHD|BD|OMR|JOD|JD|TND|LYD|د\.[كبتأا]|ر\.ع)(?!\p{L})/u;
const PER_LITRE = /^ ?\p{L}{0,3}\p{Sc}? ?(?:\/|per |pro |je ) ?(?:l|lit(?:re|er)|gal(?:lon)?|kWh)\b/iu;

/** East Asian numbers name the place of each part: "1万2800", "12만 9000", "1億2000万". */
const PLACES: Record<string, number> = {
  千: 1e3,
  천: 1e3,
  万: 1e4,
  萬: 1e4,
  만: 1e4,
  億: 1e8,
  亿: 1e8,
  억: 1e8,
};
const IN_PARTS =
  /(?<![\d.,])(?:\d{1,4}(?:[億亿万萬]|[억만] ?)){1,2}(?:\d,\d{3}|\d{1,4})[万萬만千천]?(?![\d.,万萬만])/g;

function inPlainDigits(written: string): string {
  const parts = Array.from(written.replace(/[ ,]/g, '').matchAll(/(\d+)(\D?)/g));
  return String(
    parts.reduce((sum, [, digits, place = '']) => sum + Number(digits) * (PLACES[place] ?? 1), 0),
  );
}

function withPlainDigits(text: string): string {
  return text
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => {
      const code = digit.charCodeAt(0);
      const zero = ZEROS.find((each) => code >= each && code < each + 10);
      return zero === undefined ? digit : String(code - zero);
    })
    .replace(/[٫．]/g, '.')
    .replace(/[٬，]/g, ',')
    .replace(/[\u200b-\u200f\u202a-\u202e\u2060]/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(IN_PARTS, inPlainDigits);
}

function hasThreePlaces(written: string, before: string, after: string): boolean {
  if (/^\d+,\d{3}$/.test(written) && /^ ?(DT|TND)\b/.test(after)) return true;
  if (/^\d[.,]\d{3}$/.test(written) && PER_LITRE.test(after)) return true;
  return /^[\d,]+\.\d{3}$/.test(written) && DINARS.test(`${before.slice(-5)} ${after.slice(0, 5)}`);
}

/**
 * Reads a number in any country's style. The last separator is the decimal mark, unless it can be a thousands
 * separator.
 */
function valueInAnyCountry(written: string, before: string, after: string): number {
  if (hasThreePlaces(written, before, after))
    return Number(written.replace(/,(?=.*\.)/g, '').replace(',', '.'));
  if (/[ '’]/.test(written)) return Number(written.replace(/[ '’]/g, '').replace(',', '.'));
  const isWhole = (digits: string) =>
    /^\d*$|^[1-9]\d{0,2}([.,])(?:\d{3}\1)*\d{3}$|^[1-9]\d?(?:,\d\d)+,\d{3}$/.test(digits);
  const [, whole = written, fraction = ''] = isWhole(written) ? [] : (/^(.*)[.,](\d+)$/.exec(written) ?? []);
  return isWhole(whole) ? Number(`${whole.replace(/\D/g, '')}.${fraction}0`) : NaN;
}

function valueWithPoint(written: string): number {
  return Number(/^[1-9]\d{0,2}(,\d{3})+(\.|$)/.test(written) ? written.replaceAll(',', '') : written);
}

export function numeralsIn(source: string, notation: Notation): Numeral[] {
  const text = withPlainDigits(source);
  return Array.from(text.matchAll(NUMERALS[notation]), ({ 0: written, index }) => {
    const before = text.slice(Math.max(0, index - BESIDE), index);
    const rest = text.slice(index + written.length, index + written.length + BESIDE);
    // "B" means billions only after a decimal fraction, because a whole number of B may be bytes.
    const scales = /[.,]\d\d?$/.test(written) ? [...SCALES, BILLIONS] : SCALES;
    const [word, scale = 1] = (notation === 'any' && scales.find(([each]) => each.test(rest))) || [];
    const size = notation === 'any' ? valueInAnyCountry(written, before, rest) : valueWithPoint(written);
    const sign = /(?:(?<![\p{L}\d%])[-–]|− ?)\p{Sc}?$/u.test(before) ? -1 : 1;
    const value = sign * (scale === 1 ? size : Number((size * scale).toPrecision(15)));
    const after = word ? rest.replace(word, '') : rest;
    return { value: Number.isFinite(value) ? value + 0 : NaN, written, before, after };
  });
}

export function distinctValues(numerals: readonly Pick<Numeral, 'value'>[]): number[] {
  return [...new Set(numerals.map(({ value }) => value))];
}

/**
 * Whether a number is ambiguous: "CO2 412" may be 2,412, and a leading "– 5" may have a minus or a dash. In a
 * price the currency settles this.
 */
export function isAmbiguousNumeral({ written, before }: Numeral): boolean {
  return (written.includes(' ') && /[A-Za-z]$/.test(before)) || /^\s*[-–] $/.test(before);
}
