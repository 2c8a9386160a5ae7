// Splits the command in four: what every sweep loads, what some checks and channels need, the command line, and the rest.
// That saves an idle sweep 5 ms, and other sweeps and commands 10 to 20 ms.
// Each module is in just one bundle, so a class or a cache is the same for all.
import path from 'node:path';
import { build } from 'esbuild';

const MAIN = 'src/main.ts';
const OF_CHECKS = /^src\/(kinds|channels|services|content|system)\//;
const isOurs = (file) => /^src\/.*\.tsx?$/.test(file);
const sourceOf = ({ resolveDir, path: name }) =>
  path.relative('.', path.join(resolveDir, name)).replace(/\.js$/, '.ts');
const entry = (name, lines) => ({
  stdin: { contents: lines.join('\n'), resolveDir: '.', loader: 'ts' },
  outdir: undefined,
  outfile: `dist/${name}.cjs`,
});

/** The bundles that are loaded when something in them is first imported. */
export const LATER_BUNDLES = ['checks-bundle', 'cli-bundle', 'rest-bundle'];

/** Puts `contentsOf(file)`, where that is anything, in the place of one of our modules. */
const replacing = (contentsOf) => ({
  name: 'other-bundle',
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, (args) => {
      if (args.namespace === 'other-bundle') return { external: true };
      return contentsOf(sourceOf(args)) ? { path: sourceOf(args), namespace: 'other-bundle' } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: 'other-bundle' }, (args) => ({
      contents: contentsOf(args.path),
    }));
  },
});

async function exportsOf(files) {
  const options = { entryPoints: files, format: 'esm', outdir: 'dist', write: false, metafile: true };
  const { outputs } = (await build(options)).metafile;
  return new Map(Object.values(outputs).map(({ entryPoint, exports }) => [entryPoint, exports]));
}

/** By module: its bundle, and whether a module of another bundle imports it. */
function placesOf(inputs) {
  const importsOf = (file) => inputs[file].imports.filter((each) => isOurs(each.path));
  const places = new Map();
  const claim = (file, bundle) => {
    if (places.has(file)) return;
    places.set(file, { bundle, isShared: false });
    for (const each of importsOf(file)) if (each.kind !== 'dynamic-import') claim(each.path, bundle);
  };
  const ours = Object.keys(inputs).filter(isOurs);
  claim(MAIN, 'main-bundle');
  for (const { path: file, kind } of ours.flatMap(importsOf))
    if (kind === 'dynamic-import' && OF_CHECKS.test(file)) claim(file, 'checks-bundle');
  for (const file of ours) if (file.startsWith('src/cli/')) claim(file, 'cli-bundle');
  for (const file of ours) claim(file, 'rest-bundle');
  for (const [file, { bundle }] of places)
    for (const place of importsOf(file).map((each) => places.get(each.path)))
      place.isShared ||= place.bundle !== bundle;
  return places;
}

export async function buildSplit(options) {
  const places = placesOf((await build({ ...options, entryPoints: [MAIN], write: false })).metafile.inputs);
  const sharedBy = (bundle) =>
    [...places].flatMap(([file, place]) => (place.isShared && place.bundle === bundle ? file : []));
  const ofMain = await exportsOf(sharedBy('main-bundle'));

  const standInWithin = (own) => (file) => {
    const { bundle = own } = places.get(file) ?? {};
    if (bundle === own) return undefined;
    return bundle === 'main-bundle'
      ? `export const { ${ofMain.get(file).join()} } = require('./main-bundle.cjs').shared()['${file}']`
      : `module.exports = require('./${bundle}.cjs').modules['${file}']()`;
  };
  const buildOne = (bundle, lines) =>
    build({
      ...options,
      ...entry(bundle, lines),
      plugins: [replacing(standInWithin(bundle)), ...options.plugins],
    });

  // The modules of the first bundle have all run by then, so it gives their values, and spares each a wrapper.
  const sharing = Array.from(ofMain, ([file, names], index) => ({
    imports: `import { ${names.map((name) => `${name} as m${index}_${name}`).join()} } from './${file}';`,
    values: `'${file}': { ${names.map((name) => `${name}: m${index}_${name}`).join()} }`,
  }));
  return Promise.all([
    buildOne('main-bundle', [
      `import './${MAIN}';`,
      ...sharing.map(({ imports }) => imports),
      `let all; export const shared = () => (all ??= { ${sharing.map(({ values }) => values).join()} });`,
    ]),
    ...LATER_BUNDLES.map((bundle) => {
      const loaders = sharedBy(bundle).map((file) => `'${file}': () => require('./${file}')`);
      return buildOne(bundle, [`export const modules = { ${loaders.join()} };`]);
    }),
  ]);
}
