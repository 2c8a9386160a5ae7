// Each trick here says what it buys. docs/performance.md says how that was measured.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import v8 from 'node:v8';
import { build } from 'esbuild';
import { writeLicences } from './licences.mjs';
import { buildSplit, LATER_BUNDLES } from './split.mjs';
import { warmCache } from './warm-cache.mjs';

/**
 * Imported by modules that are themselves loaded only when needed.
 * Each is a bundle of its own, which saves an idle sweep 12 ms of reading.
 */
const HEAVY = [
  'commander',
  'imapflow',
  'undici',
  'postal-mime',
  'email-reply-parser',
  're2js',
  'tinyglobby',
  'string-width',
  'chrono-node/en',
  'css-select',
  'tough-cookie',
  'ical-generator',
  'feedsmith',
  'tldts',
  'puppeteer-core',
  'encoding-sniffer/sniffer',
  'htmlparser2',
  '@exodus/bytes/encoding.js',
  'nodemailer/lib/mail-composer',
  'nodemailer/lib/smtp-connection',
  'nodemailer/lib/xoauth2',
  './sdk.js',
];
/**
 * Imported by every sweep and used by few.
 * Each is read when one of these exports is first touched, which saves an idle sweep up to 10 ms.
 */
const SELDOM_USED = {
  luxon: ['DateTime', 'IANAZone'],
  'jsonc-parser': ['parse', 'visit', 'printParseErrorCode'],
  './validators.js': ['validators'],
};

const PLATFORMS = ['linux-x64', 'linux-arm64', 'darwin-x64', 'darwin-arm64'];

const ENTRY_OF = { './sdk.js': 'src/mcp/sdk.ts', './validators.js': 'src/store/validators.js' };

const bundleOf = (library) => `lib-${library.replace(/\W+/g, '-').replace(/^-/, '')}`;

/** The module that takes the place of an import, if any does. */
function standInFor(name, importer) {
  if (importer.includes('node_modules')) {
    // Opening our own copy of the lock's addon saves the 13 ms that the package and Node take to search for it.
    const isLockAddon = importer.includes('fs-native-extensions') && name === './binding';
    return (
      isLockAddon &&
      'process.dlopen(module, `${require("node:path").dirname(__filename)}/lock-${process.platform}-${process.arch}.node`)'
    );
  }
  // Saves 4 ms: otherwise each file that imports one of these gets its own copy of the exports.
  if (['node:fs', 'node:path'].includes(name)) return `export default require('${name}')`;
  // A sweep has no use for it.
  if (name === 'node:os') return `export default new Proxy({}, { get: (_, key) => require('${name}')[key] })`;
  const library = `require('./${bundleOf(name)}.cjs')`;
  if (name in SELDOM_USED)
    return `module.exports = { ${SELDOM_USED[name].map((key) => `get ${key}() { return ${library}.${key} }`).join()} }`;
  // To an ES module, a CommonJS one's default export is the whole of it. So a default class carries the other exports.
  return (
    HEAVY.includes(name) &&
    `const all = ${library}; module.exports = typeof all.default === 'function' ? Object.assign(all.default, all) : all`
  );
}

const standIns = {
  name: 'stand-ins',
  setup(plugin) {
    plugin.onResolve({ filter: /./ }, ({ path: name, importer, namespace }) => {
      if (namespace === 'stand-in') return { external: true };
      const contents = standInFor(name, importer);
      return contents ? { path: name, namespace: 'stand-in', pluginData: contents } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: 'stand-in' }, ({ pluginData }) => ({ contents: pluginData }));
  },
};

/** Puppeteer needs these only to download a browser or to drive Firefox. Without them its bundle is far smaller. */
const withoutUnused = {
  name: 'without-unused',
  setup(plugin) {
    const filter = /^(chromium-bidi|proxy-agent|yargs|tar-fs|extract-zip|progress)(\/|$)|\/bidi\/bidi\.js$/;
    plugin.onResolve({ filter }, ({ path: name }) => ({ path: name, namespace: 'unused' }));
    plugin.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {}' }));
  },
};

const COMMON = {
  outdir: 'dist',
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // Its WebAssembly file must stay beside its loader.
  external: ['jq-wasm'],
  // So that `import()` goes through the launcher too.
  supported: { 'dynamic-import': false },
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};
const COMMON_JS = {
  ...COMMON,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: {
    'import.meta.dirname': '__dirname',
    'import.meta.filename': '__filename',
    // Libraries give it to `createRequire`, which takes a path as well.
    'import.meta.url': '__filename',
    // Saves 2 ms of asking ICU whether the config's zone exists.
    ZONES_AT_BUILD: JSON.stringify(
      ` ${[process.versions.tz, ...Intl.supportedValuesOf('timeZone')].join(' ')} `,
    ),
  },
  logOverride: { 'empty-import-meta': 'error' },
};

/**
 * esbuild leaves such characters in regular expressions.
 * Without them the launcher can read a bundle as ASCII, which saves 2 ms of decoding.
 */
function escapeNonAscii(file) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
}

/** Compiled libraries, with the command's own cache, save 50 ms of starting the MCP server. */
function writeCaches(bundles) {
  const { cacheFileOf, compile } = createRequire(import.meta.url)('../dist/launcher.cjs');
  for (const bundle of bundles) {
    // V8 would otherwise leave each function to be compiled when it is first called.
    v8.setFlagsFromString('--no-lazy');
    const script = compile(bundle);
    v8.setFlagsFromString('--lazy');
    fs.writeFileSync(cacheFileOf(bundle), script.createCachedData());
  }
}

export async function bundle() {
  fs.rmSync('dist', { recursive: true, force: true });
  const programs = {
    worker: 'src/content/threads/worker.ts',
    supervisor: 'src/services/jobs/supervisor.ts',
  };
  const ours = Object.fromEntries(Object.entries(programs).map(([name, file]) => [`${name}-bundle`, file]));
  const libraries = Object.fromEntries(
    [...HEAVY, ...Object.keys(SELDOM_USED)].map((library) => [
      bundleOf(library),
      ENTRY_OF[library] ?? library,
    ]),
  );
  const results = await Promise.all([
    buildSplit({ ...COMMON_JS, loader: { '.css': 'text' }, plugins: [standIns] }),
    build({ ...COMMON_JS, entryPoints: { ...ours, launcher: 'src/launcher.ts' }, plugins: [standIns] }),
    // Most were written as ES modules, which are strict without saying so.
    build({
      ...COMMON_JS,
      entryPoints: libraries,
      plugins: [withoutUnused],
      banner: { js: '"use strict";' },
    }),
    build({
      ...COMMON,
      entryPoints: ['src/index.ts'],
      format: 'esm',
      plugins: [standIns],
      banner: {
        js: 'const __filename=import.meta.filename,require=process.getBuiltinModule("module").createRequire(__filename);',
      },
    }),
  ]);
  // Each program has the launcher in it, which saves looking for that.
  const launcher = fs.readFileSync('dist/launcher.cjs', 'utf8');
  for (const name of ['main', ...Object.keys(programs)]) {
    fs.writeFileSync(
      `dist/${name}.cjs`,
      `#!/usr/bin/env node\n${launcher}module.exports.load('./${name}-bundle.cjs');\n`,
      { mode: 0o755 },
    );
  }
  for (const name of ['main-bundle', ...LATER_BUNDLES, ...Object.keys({ ...ours, ...libraries })])
    escapeNonAscii(`dist/${name}.cjs`);
  for (const platform of PLATFORMS)
    fs.copyFileSync(
      `node_modules/fs-native-extensions/prebuilds/${platform}/fs-native-extensions.node`,
      `dist/lock-${platform}.node`,
    );
  writeCaches(
    [...LATER_BUNDLES, 'worker-bundle', ...Object.keys(libraries)].map((name) => `dist/${name}.cjs`),
  );
  warmCache();
  writeLicences(results.flat());
}
