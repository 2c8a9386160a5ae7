// Runs a script that imports our TypeScript source.
import { build } from 'rolldown';
import { isPackage } from './schemas.mjs';

const [input] = process.argv.splice(2, 1);
const dir = 'node_modules/.cache/with-source';
await build({
  input: { main: input },
  platform: 'node',
  external: isPackage,
  output: { dir, entryFileNames: '[name].mjs', chunkFileNames: '[name].mjs' },
});
await import(`../${dir}/main.mjs`);
