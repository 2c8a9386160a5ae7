import fs from 'node:fs';
import { build } from 'rolldown';
import { compileValidators, definedSchemas, isPackage, writeConfigTypes, writeSchemas } from './schemas.mjs';

const schemas = await definedSchemas();
writeSchemas(schemas);
writeConfigTypes(schemas);
fs.rmSync('dist', { recursive: true, force: true });
// Only editors use the schema of `apply`'s whole file.
const { apply: _forEditors, ...used } = schemas;
compileValidators(used);

// The entries of one build share their code. The supervisor is built apart, so that it stays one small file.
const BUILDS = [
  { command: 'src/command.ts', index: 'src/index.ts', worker: 'src/content/threads/worker.ts' },
  { supervisor: 'src/services/jobs/supervisor.ts' },
];
// Only our own source is compiled. Chunks lie directly in dist/, because the code finds the package's files from there.
for (const input of BUILDS)
  await build({
    input,
    platform: 'node',
    external: isPackage,
    moduleTypes: { '.css': 'text' },
    output: { dir: 'dist', chunkFileNames: `${Object.keys(input)[0]}-[name].js` },
  });
fs.copyFileSync('src/main.cjs', 'dist/main.cjs');
fs.chmodSync('dist/main.cjs', 0o755);
