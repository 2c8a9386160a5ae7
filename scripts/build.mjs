import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { compileValidators, definedSchemas, writeSchemas } from './schemas.mjs';

const schemas = await definedSchemas();
writeSchemas(schemas);
compileValidators(Object.keys(schemas));

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    main: 'src/main.ts',
    index: 'src/index.ts',
    worker: 'src/system/worker.ts',
    supervisor: 'src/store/job-supervisor.ts',
  },
  outdir: 'dist',
  bundle: true,
  // Each dynamic import becomes a file of its own, so a sweep loads only what its watchers need.
  splitting: true,
  minify: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  mainFields: ['module', 'main'],
  // A native addon and a WebAssembly file, which must stay beside their own loaders.
  external: Object.keys(dependencies),
  banner: {
    js: 'const __filename=import.meta.filename,require=process.getBuiltinModule("module").createRequire(import.meta.url);',
  },
  logLevel: 'warning',
});
chmodSync('dist/main.js', 0o755);
