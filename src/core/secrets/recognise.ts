const SECRET_PART =
  /token|secret|passw|passphrase|passcode|signature|credential|cookie|authori[sz]|authentic/i;
const SECRET_WORD = /^(\w*key|keys|keyid|sig|o?auth(code|id)?|pass|pwd|jwt|session(id)?)$/i;

/** Whether a header or query parameter of this name holds a secret. `apiKey` does; `keyword` and `author` do not. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2').split(/[^a-z]+/i);
  return SECRET_PART.test(name) || words.some((word) => SECRET_WORD.test(word));
}

/** Whether a header written out in the config is a secret, judged by its name or by a value that looks like a token. */
export function isSecretHeader(name: string, value: string): boolean {
  if (/^(accept.*|user-agent|referer|origin|content-type)$/i.test(name)) return false;
  return isSecretName(name) || /^(Bearer|Basic) |^\S{16,}$|^(?=.*\d)(?=.*[a-z])\S{8,}$/i.test(value);
}

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const UNBROKEN = /[a-z\d]{28}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/**
 * Whether a value looks random. A slug such as "kettle-1700ml-Black" has a separator between most of its words,
 * whereas a token keeps switching between digits, capitals and small letters without one.
 */
export function looksLikeToken(value: string, shortest: number): boolean {
  if (value.length < shortest) return false;
  if (UUID.test(value) || UNBROKEN.test(value)) return true;
  const switches = (value.match(WORD)?.length ?? 0) - (value.match(/[a-z\d]+/gi)?.length ?? 0);
  return switches >= 3 && switches / value.length >= (/\d/.test(value) ? 0.2 : 0.35);
}
