import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Browser } from 'playwright-core';
import { SECOND } from '../../core/duration.js';
import { messageOf, Problem } from '../../core/errors.js';
import { cut, oneLine } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { findProgram } from '../../system/programs.js';
import { configuredBrowser, makeProfile, removeProfile } from './profiles.js';
import { blockRequests } from './requests.js';

const USUAL_PROGRAMS = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];
const FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--no-pings',
  '--block-new-web-contents',
  '--blink-settings=imagesEnabled=false',
  '--disable-gpu',
];

const LONGEST_START = 30 * SECOND;

/** Playwright's message begins with the whole command line, which would crowd out what the browser said. */
function whyNotStarted(error: unknown): string {
  const message = stripVTControlCharacters(messageOf(error));
  const said = new Set(message.match(/(?<=\]\[err\] ).+/g));
  return said.size > 0 ? [...said].join(' ') : summaryOf(error);
}

/** Playwright puts the name of the call before an error and a log after it, and neither helps a user. */
export const summaryOf = (error: unknown) => messageOf(error).replace(/^\w+\.\w+: |\n.*/gs, '');

/** Starts the browser that the config names. The browser and its profile last until `over` aborts. */
export async function launchBrowser(home: Home, over: AbortSignal): Promise<Browser> {
  const program = configuredBrowser(home);
  if (!program)
    throw new Problem(
      'browser',
      `[browser] program ${home.settings.browser?.program} is not there`,
      'Install Chromium, or correct that line of config.toml.',
    );
  const [{ chromium }, profile] = await Promise.all([import('playwright-core'), makeProfile(home)]);
  // Only a persistent context lets us choose the profile's place. Playwright talks to it through a pipe.
  // Chromium exits when the pipe closes, and the pipe closes even if this process is killed.
  const starting = chromium.launchPersistentContext(profile, {
    executablePath: program,
    env: { ...home.childEnv(), XDG_CACHE_HOME: profile, XDG_CONFIG_HOME: profile },
    args: FLAGS,
    // Playwright turns the sandbox off unless it is asked for, and Chromium refuses to start as root with it.
    chromiumSandbox: process.getuid?.() !== 0,
    // Playwright's own choice is the temporary directory, where a killed sweep would leave a folder for good.
    artifactsDir: path.join(profile, 'artifacts'),
    acceptDownloads: false,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    timeout: LONGEST_START,
  });
  const end = () => {
    // If this process exits before the browser has closed, Playwright kills the browser, and this runs next.
    const remove = () => removeProfile(profile);
    process.once('exit', remove);
    void starting
      .then((context) => context.close())
      .catch(() => {})
      .finally(() => {
        process.off('exit', remove);
        remove();
      });
  };
  over.addEventListener('abort', end);
  try {
    over.throwIfAborted();
    const browser = (await starting).browser()!;
    await blockRequests(browser);
    return browser;
  } catch (error) {
    over.removeEventListener('abort', end);
    end();
    throw new Problem(
      'browser',
      `${program} did not start: ${cut(oneLine(whyNotStarted(error)), 300)}`,
      'Run it by hand to see why. It must be a Chromium whose sandbox works on this machine.',
    );
  }
}

/** Starts the browser and asks for its name and version, since Playwright's `version()` leaves out the name. */
export async function tryBrowser(home: Home, over: AbortSignal): Promise<string> {
  const session = await (await launchBrowser(home, over)).newBrowserCDPSession();
  return (await session.send('Browser.getVersion')).product;
}

/** Finds an installed Chromium for `doctor` to suggest. */
export function findBrowser({ path }: Home): string | undefined {
  return USUAL_PROGRAMS.map((name) => findProgram(name, path)).find(Boolean);
}
