import fs from 'node:fs';
import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';

/** The stand-in notes the profile that it is given, and starts no browser. */
const NOTES_PROFILE =
  'for word; do case $word in --user-data-dir=*) echo "${word#*=}" > ~/profile ;; esac; done';

test.each([
  [
    'a link to the snap command',
    (t) => {
      fs.symlinkSync(t.script('bin/snap', NOTES_PROFILE), t.path('bin/chromium'));
      return t.path('bin/chromium');
    },
  ],
  [
    "Ubuntu's script",
    (t) => t.script('bin/chromium-browser', `${NOTES_PROFILE}; exit 1\nexec /snap/bin/chromium "$@"`),
  ],
])(
  'a Chromium that is %s gets a profile where a snap may write, and none is left there',
  async (_name, install) => {
    const t = new TestHome();
    t.config(`[browser]\nprogram = "${install(t)}"`);
    await t.run('doctor', '--this-environment');
    const folder = t.path('snap/chromium/common/watchers');
    expect(t.read('profile')).toMatch(new RegExp(`^${folder}/\\d+-`));
    t.write(`${folder}/1-of-a-killed-sweep/Cookies`);
    await t.sweep();
    expect(fs.readdirSync(folder)).toEqual([]);
  },
);
