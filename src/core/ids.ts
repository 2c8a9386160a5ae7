const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

export function randomId(prefix: string, length: number): string {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return `${prefix}-${Array.from(bytes, (byte) => ALPHABET[byte % ALPHABET.length]).join('')}`;
}

/** Makes an unused id that is short enough to type. Each collision adds a character. */
export function unusedId(prefix: string, isTaken: (id: string) => boolean): string {
  for (let length = 5; ; length++) {
    const id = randomId(prefix, length);
    if (!isTaken(id)) return id;
  }
}

/** A 53-bit fingerprint that tells whether text changed. It is not for security. Stored baselines and ids depend on its exact values. */
export function digest(text: string): string {
  const { imul } = Math;
  const { length } = text;
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index);
    low = imul(low ^ unit, 0x01000193);
    high = imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
  }
  return (low >>> 2).toString(36) + (high >>> 9).toString(36);
}
