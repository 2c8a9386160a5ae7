import fc from 'fast-check';
import { glob } from 'tinyglobby';
import { expect, test } from 'vitest';
import { simplified } from '../../src/kinds/files/intricate-glob.js';
import { TestHome } from '../support/home.js';

test('a glob that would backtrack is answered, and one that cannot be made quick is a problem', async () => {
  const t = new TestHome();
  t.write(`in/${'a'.repeat(200)}`);
  t.write(`also/${'a'.repeat(200)}b`);
  const stars = `${'*a'.repeat(12)}*b`;
  const globs = {
    stars: `in/${stars}`,
    groups: `in/${'{a,a}'.repeat(60)}b*`,
    repeats: 'in/+(a|+(aa))b',
    fits: `also/${stars}`,
    negated: `in/!(x)${stars}`,
  };
  t.travel(60_000);
  t.registry = Object.entries(globs).map(([id, each]) =>
    t.handWritten(id, 'file_exists', { glob: `~/${each}` }),
  );
  expect(await t.told({ timeout: 60_000, killSignal: 'SIGKILL' })).toEqual([
    'triggered fits',
    'could_not_check negated',
  ]);
});

test('a widened pattern with its test finds what tinyglobby finds by the pattern itself', async () => {
  const t = new TestHome();
  const names = ['a', 'ab', 'aba', 'a-b-a.b', '.a-b', '.ab', 'a1b2', 'b(1)a', 'é-a'];
  for (const name of names) for (const directory of ['', 'ba/', 'ba/a-a/']) t.write(`in/${directory}${name}`);
  const piece = fc.constantFrom(
    'a*',
    'b*',
    '-*',
    '?*',
    '[a-b]*',
    '[!a]*',
    '{a,b}',
    '{1..2}*',
    '@(a|-)b',
    '\\(1\\)*',
  );
  const name = fc
    .tuple(fc.constantFrom('', '*', '.'), fc.array(piece, { minLength: 1, maxLength: 5 }))
    .map(([start, pieces]) => start + pieces.join(''));
  const options = { cwd: '/', absolute: true, onlyFiles: false, expandDirectories: false };
  let narrowed = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('', '**/', '*b*a*/', 'ba/'), name, async (directory, last) => {
      const pattern = t.path(`in/${directory}${last}`);
      const { wider, fits } = await simplified(pattern, { ignoreCase: false });
      const found = (await glob(wider, options)).filter(fits);
      if (wider !== pattern && found.length > 0) narrowed++;
      expect(new Set(found)).toEqual(new Set(await glob(pattern, options)));
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(narrowed).toBeGreaterThan(10);
});
