import fs from 'node:fs';
import { expect, test } from 'vitest';
import { digest } from '../../src/core/ids.js';
import { ME, setUp } from '../support/imap.js';
import { webServer } from '../support/servers.js';

const AGAIN = /^(The next|A later) sweep tries again\./;
const SIGN_IN = /^Run: watchers login work$/;

/** A home that is signed in by OAuth, and whose access token lasts for `life`. */
async function signedIn(life) {
  const issuer = await webServer(({ url }) =>
    url === '/token'
      ? issuer.answer
      : { body: JSON.stringify({ issuer: issuer.url, token_endpoint: `${issuer.url}/token` }) },
  );
  const { box, t } = await setUp(`oauth = { issuer = "${issuer.url}", client_id = "app" }`);
  const file = t.write(
    `.watchers/secrets/oauth-${digest(JSON.stringify([null, issuer.url, 'app', ME]))}.json`,
    JSON.stringify({ access_token: 'secret', refresh_token: 'the-refresh-token', expires_at: t.now + life }),
  );
  t.registry = [t.handWritten('w-1', 'mail_search', { query: 'from:ann@roofer.example' })];
  return { box, t, issuer, file };
}

test.each([
  [429, '{"error":"rate_limit_exceeded","error_description":"Slow down"}', 'Slow down', AGAIN],
  [429, 'Too many requests for the-refresh-token', '429: Too many requests for', AGAIN],
  [503, '{"error":"invalid_grant","error_description":"Store is down"}', 'Store is down', AGAIN],
  [400, '{"error":"server_error","error_description":"Oops"}', 'Oops', AGAIN],
  [400, '{"error":"invalid_grant","error_description":"Revoked"}', 'has ended', SIGN_IN],
])('the token server answers %i with %s', async (status, body, words, fix) => {
  const { t, issuer, file } = await signedIn(0);
  const tokens = fs.readFileSync(file, 'utf8');
  issuer.answer = { status, body };
  const report = await t.json('check', 'w-1');
  expect(report.fix).toMatch(fix);
  expect(JSON.stringify(report)).toContain(words);
  expect(JSON.stringify(report)).not.toContain('the-refresh-token');
  expect(fs.readFileSync(file, 'utf8')).toBe(tokens);
});

test.each([
  ['AUTHENTICATE', 'BAD', 'User is authenticated but not connected.', AGAIN],
  ['AUTHENTICATE', 'NO', 'Server Unavailable. 15', AGAIN],
  ['AUTHENTICATE', 'NO', 'Backend is restarting', AGAIN],
  ['SEARCH', 'NO', 'Server Unavailable. 15', AGAIN],
  ['AUTHENTICATE', 'NO', 'AUTHENTICATE failed.', SIGN_IN],
  ['AUTHENTICATE', 'NO [AUTHENTICATIONFAILED]', 'Nope', SIGN_IN],
])('the mail server answers %s with %s %s', async (command, status, words, fix) => {
  const { box, t } = await signedIn(3_000_000);
  await box.receive({ from: 'ann@roofer.example' });
  box.tell = (text) => text.replace('AUTH=PLAIN', 'AUTH=PLAIN AUTH=XOAUTH2');
  box.refuse = (line) => (line.includes(` ${command} `) ? `${status} ${words}` : undefined);
  // The password keeps this row independent of whether the server takes tokens.
  if (command === 'SEARCH') t.config(box.config());
  const report = await t.json('check', 'w-1');
  expect(report.fix).toMatch(fix);
  expect(JSON.stringify(report)).toContain(words);
});
