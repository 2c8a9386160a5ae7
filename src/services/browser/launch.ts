import type { Browser } from 'puppeteer-core';
import { messageOf, Problem } from '../../core/errors.js';
import { cut, oneLine } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import { signalGroup } from '../../system/child.js';
import { findProgram } from '../../system/programs.js';
import { configuredBrowser, makeProfile, removeProfile } from './profiles.js';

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

/** Starts the browser that the config names. The browser and its profile last until `over` aborts. */
export async function launchBrowser(home: Home, over: AbortSignal): Promise<Browser> {
  const program = configuredBrowser(home);
  if (!program)
    throw new Problem(
      'browser',
      `[browser] program ${home.settings.browser?.program} is not there`,
      'Install Chromium, or correct that line of config.toml.',
    );
  const [{ launch }, profile] = await Promise.all([import('puppeteer-core'), makeProfile(home)]);
  try {
    const browser = await launch({
      executablePath: program,
      headless: /headless.shell/.test(program) ? 'shell' : true,
      // Chromium exits when the pipe closes, and the pipe closes even if this process is killed.
      pipe: true,
      userDataDir: profile,
      env: { ...home.childEnv(), XDG_CACHE_HOME: profile, XDG_CONFIG_HOME: profile },
      // Chromium refuses to start as root with its sandbox.
      args: process.getuid?.() === 0 ? [...FLAGS, '--no-sandbox'] : FLAGS,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      waitForInitialPage: false,
      signal: over,
    });
    over.throwIfAborted();
    over.addEventListener('abort', () => {
      const pid = browser.process()?.pid;
      if (pid) signalGroup(pid, 'SIGKILL');
      removeProfile(profile);
    });
    return browser;
  } catch (error) {
    removeProfile(profile);
    throw new Problem(
      'browser',
      `${program} did not start: ${cut(oneLine(messageOf(error)), 300)}`,
      'Run it by hand to see why. It must be a Chromium whose sandbox works on this machine.',
    );
  }
}

/** Finds an installed Chromium for `doctor` to suggest. */
export function findBrowser({ path }: Home): string | undefined {
  return USUAL_PROGRAMS.map((name) => findProgram(name, path)).find(Boolean);
}
