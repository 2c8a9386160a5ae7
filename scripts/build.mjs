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

const ENTRIES = {
  command: 'src/command.ts',
  index: 'src/index.ts',
  worker: 'src/content/threads/worker.ts',
  supervisor: 'src/services/jobs/supervisor.ts',
};
// Only our own source is compiled. Each entry is one file, and what it loads by `import()` goes into files beside it.
for (const [name, file] of Object.entries(ENTRIES))
  await build({
    input: { [name]: file },
    platform: 'node',
    external: isPackage,
    moduleTypes: { '.css': 'text' },
    output: { dir: 'dist', chunkFileNames: `${name}-[name].js` },
  });
fs.copyFileSync('src/main.cjs', 'dist/main.cjs');
fs.chmodSync('dist/main.cjs', 0o755);
