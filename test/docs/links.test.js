import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/home.js';
import { PAGES, readPage } from './blocks.js';

const anchorsOf = (page) =>
  Array.from(readPage(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link within the manual leads somewhere, and the README lists every page', () => {
  const broken = PAGES.flatMap((page) =>
    Array.from(readPage(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)).flatMap(
      ([link, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        const exists =
          fs.existsSync(path.join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
        return exists ? [] : [`${page}: ${link}`];
      },
    ),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !readPage('README.md').includes(`](${page}) |`))).toEqual([]);
});
