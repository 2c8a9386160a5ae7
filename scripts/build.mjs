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

/**
 * Where our package.json says "module", rolldown takes a library's whole exports for its default export, which is
 * wrong for an ES module. Resolving without that file makes rolldown go by the library's own `__esModule`.
 */
const defaultExports = {
  name: 'default-exports',
  async resolveId(name, importer) {
    return (await this.resolve(name, importer))?.id;
  },
};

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
    plugins: [defaultExports],
    moduleTypes: { '.css': 'text' },
    output: {
      dir: 'dist',
      // Node starts CommonJS a tenth sooner than ES modules, and compiles text in ASCII and without comments sooner too.
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: `${Object.keys(input)[0]}-[name].cjs`,
      comments: false,
      minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
    },
  });
fs.writeFileSync('dist/index.js', "export * from './index.cjs';\n");
fs.copyFileSync('src/main.cjs', 'dist/main.cjs');
fs.chmodSync('dist/main.cjs', 0o755);
