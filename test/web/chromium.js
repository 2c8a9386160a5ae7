import { chromium } from 'playwright-core';

export const CHROMIUM = 'chromium-headless-shell';

/** Debian's Chromium, which can reach nothing but 127.0.0.1. */
export function launch() {
  return chromium.launch({
    executablePath: `/usr/bin/${CHROMIUM}`,
    args: [
      '--disable-background-networking',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
