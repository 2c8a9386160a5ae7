import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commandGroups } from '../src/cli/commands/table.js';
import { channels } from '../src/channels/table.js';
import { kinds } from '../src/kinds/table.js';
import { ROOT } from './support/home.js';

/** From the top down. The names on one line may import each other. */
const LAYERS = [
  ['command.ts', 'index.ts'],
  ['cli'],
  ['mcp', 'web'],
  ['setup'],
  ['runner'],
  ['replies'],
  ['actions'],
  ['views'],
  ['definitions'],
  ['engine'],
  ['kinds'],
  ['channels'],
  ['services'],
  ['content'],
  ['messages'],
  ['store'],
  ['home'],
  ['secrets'],
  ['system'],
  ['core'],
];

const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const sources = fs
  .readdirSync(path.join(ROOT, 'src'), { recursive: true })
  .filter((file) => /\.tsx?$/.test(file));
const depthOf = (file) => LAYERS.findIndex((names) => names.includes(file.split('/')[0]));
const importsOf = (file) =>
  Array.from(read(`src/${file}`).matchAll(/\b(?:from |import\(|^import )'([^']+)'/gm), ([, name]) => name);

test('every file belongs to a layer, and imports point down', () => {
  expect(sources.filter((file) => depthOf(file) === -1)).toEqual([]);
  const ours = sources.flatMap((file) =>
    importsOf(file)
      .filter((name) => name.startsWith('.'))
      .map((name) => [file, path.join(path.dirname(file), name)]),
  );
  expect(ours).toContainEqual(['runner/sweep.ts', 'engine/registry/state.js']);
  expect(ours.filter(([file, imported]) => depthOf(imported) < depthOf(file))).toEqual([]);
});

test('no front end imports the engine or the store', () => {
  const frontEnds = sources.filter((file) =>
    /^(cli\/|mcp\/|web\/|replies\/|index\.ts|command\.ts)/.test(file),
  );
  expect(frontEnds).toContain('replies/taps.ts');
  expect(
    frontEnds.flatMap((file) =>
      importsOf(file).flatMap((name) => (/\/(engine|store)\//.test(name) ? `${file}: ${name}` : [])),
    ),
  ).toEqual([]);
});

test("nothing but step writes an entry's status, state or next check", () => {
  const FIELD = String.raw`(?<!loop|folder)\.(status|life|_state|next_check_at)\b`;
  const ASSIGNMENT = String.raw`(\??\.\w+)* (\?\?|\|\||\+)?= `;
  const WRITES = new RegExp(
    [
      FIELD + ASSIGNMENT,
      String.raw`delete [\w.?]+${FIELD}|delete stateOf\(|stateOf\(.*\)${ASSIGNMENT}`,
      String.raw`\bstatus: '(active|triggered|expired|cancelled)'|[{,] life[:,]|\.\.\.\w+, (_state|next_check_at):`,
      String.raw`\bwith(Life|Problem|Answer|Seen|Memory|NextCheck)\(|withState\(\w+, `,
    ].join('|'),
  );
  const writers = sources.filter((file) =>
    WRITES.test(read(`src/${file}`).replace(/'updateLoop',[^;]*;|changedLoop\([^;]*;/g, '')),
  );
  expect(writers).toContain('engine/lifecycle/step.ts');
  // Tidying respells "Active", compaction copies a revision's life, and migrating gives an old entry its life.
  expect(writers.filter((file) => !file.startsWith('engine/lifecycle/')).toSorted()).toEqual([
    'engine/registry/tidy.ts',
    'store/compaction.ts',
    'store/migrate.ts',
  ]);
});

test('no file imports itself by way of others, not even for a type', () => {
  const moduleOf = (file) => file.replace(/(\.d)?\.(tsx?|js)$/, '');
  const imports = new Map(
    sources.map((file) => [
      moduleOf(file),
      importsOf(file).flatMap((name) =>
        name.startsWith('.') ? moduleOf(path.join(path.dirname(file), name)) : [],
      ),
    ]),
  );
  const [circles, done] = [[], new Set()];
  const visit = (module, trail) => {
    if (trail.includes(module)) circles.push([...trail.slice(trail.indexOf(module)), module].join(' > '));
    else if (!done.has(module)) for (const next of imports.get(module) ?? []) visit(next, [...trail, module]);
    done.add(module);
  };
  for (const module of imports.keys()) visit(module, []);
  expect(circles).toEqual([]);
});

test('the built code loads each dependency from its package, and no other package', () => {
  const built = fs
    .readdirSync(path.join(ROOT, 'dist'), { recursive: true })
    .flatMap((name) => (/\.c?js$/.test(name) ? read(`dist/${name}`) : []));
  const loaded = Array.from(
    built
      .join('\n')
      .matchAll(
        /\b(?:import|require[$\d]*|onFirstUse|require_on_first_use\.\w+)\("((?:@[\w-]+\/)?[\w-]+)[/"]/g,
      ),
    ([, name]) => name,
  );
  expect([...new Set(loaded)].filter((name) => !isBuiltin(name)).toSorted()).toEqual(
    Object.keys(JSON.parse(read('package.json')).dependencies),
  );
});

test('the core does no I/O', () => {
  const imports = sources.filter((file) => file.startsWith('core/')).flatMap(importsOf);
  expect(imports).toContain('luxon');
  expect(new Set(imports.filter((name) => name.startsWith('node:')))).toEqual(
    new Set(['node:module', 'node:querystring']),
  );
});

test.each([
  ['kinds', kinds, /= defineKind\b/g],
  ['channels', channels, /= defineChannel\b/g],
])('the table of %s, their files, their schemas and their docs agree', (folder, table, definition) => {
  const definitions = sources
    .filter((file) => file.startsWith(`${folder}/`))
    .flatMap((file) => read(`src/${file}`).match(definition) ?? []);
  expect(definitions).toHaveLength(Object.keys(table).length);
  expect(fs.readdirSync(path.join(ROOT, 'schemas', folder)).toSorted()).toEqual(
    Object.keys(table)
      .map((name) => `${name}.schema.json`)
      .toSorted(),
  );

  const sections = read(`docs/${folder}.md`).split(/^## /m);
  const isDocumented = (name) => sections.some((text) => text.split('\n', 1)[0].includes(`\`${name}\``));
  expect(Object.keys(table).filter((name) => !isDocumented(name))).toEqual([]);
});

test('each command is in the file of its name', () => {
  expect(fs.readdirSync(path.join(ROOT, 'src/cli/commands')).toSorted()).toEqual(
    [...Object.values(commandGroups).flatMap(Object.keys), 'table'].map((name) => `${name}.ts`).toSorted(),
  );
});

test('actions spell a flag only inside a whole command to paste', () => {
  const lines = sources
    .filter((file) => /^actions\/(watchers|loops|typed-input)/.test(file))
    .flatMap((file) => read(`src/${file}`).split('\n'))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));
  expect(lines.filter((line) => /--[a-z]/.test(line.replace(/(watchers [a-z]|commandFor\().*/, '')))).toEqual(
    [],
  );
});
