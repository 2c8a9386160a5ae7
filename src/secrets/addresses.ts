import { isSecretName } from './names.js';
import { Secrets } from './secrets.js';

/** An address without its login, its query, and the parts of its path that look like tokens. */
export function shownUrl(url: URL): string {
  const isToken = (segment: string) =>
    /^(?=.*\d)(?=.*[a-z])[\w:]{20,}$|^[\da-f-]{32,}$|^(?=.*\d)(?=.*[A-Z])[\w:-]{24,}$/.test(segment);
  const pathname = url.pathname
    .split('/')
    .map((segment) => (isToken(segment) ? '…' : segment))
    .join('/');
  return url.origin + pathname + (url.search ? '?…' : '');
}

/** Registers a URL's password and secret query values for redaction, because a server may echo them. */
export function hideSecretsOf(url: URL, secrets: Secrets): void {
  if (url.password) secrets.hide(unescape(url.password));
  for (const [name, value] of url.searchParams) if (isSecretName(name)) secrets.hide(value);
}
