import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'rolldown';

const VALIDATORS = 'src/home/validators.js';

export const isPackage = (name, importer) => importer !== undefined && !/^[./]/.test(name);

/** The schemas as the source defines them, by name. */
export async function definedSchemas() {
  const dir = path.resolve('dist');
  const outfile = path.join(dir, 'schemas.mjs');
  // The source imports the validators that are about to be made, but validates nothing while its schemas are read.
  writeFileSync(VALIDATORS, 'export const validators = {};\n');
  await build({
    input: 'src/setup/schemas.ts',
    platform: 'node',
    external: isPackage,
    output: { dir, entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' },
  });
  return (await import(outfile)).schemas;
}

const fileOf = (name) => `schemas/${name}.schema.json`;

export function writeSchemas(schemas) {
  for (const [name, schema] of Object.entries(schemas)) {
    mkdirSync(path.dirname(fileOf(name)), { recursive: true });
    writeFileSync(
      fileOf(name),
      `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', ...schema }, null, 2)}\n`,
    );
  }
}

function typeOf({ type, enum: choices, items }) {
  // The type accepts any string too, since a caller's own variable may be typed as `string`.
  if (choices) return [...choices.map((choice) => `'${choice}'`), '(string & {})'].join(' | ');
  const one = (name) =>
    name === 'array' ? `readonly ${typeOf(items)}[]` : name === 'integer' ? 'number' : name;
  return [type].flat().map(one).join(' | ');
}

/**
 * Writes the config types for the library's callers. The kinds' own types would pull in the types of
 * everything that the kinds import.
 */
export function writeConfigTypes(schemas) {
  const lines = Object.entries(schemas)
    .filter(([name]) => name.startsWith('kinds/'))
    .flatMap(([name, { properties }]) => [
      `  ${path.basename(name)}: {`,
      ...Object.entries(properties).flatMap(([key, schema]) => [
        `    /** ${schema.description.replaceAll('*/', '*\\/')} */`,
        `    ${key}?: ${typeOf(schema)};`,
      ]),
      '  };',
    ]);
  writeFileSync(
    'src/core/kind-configs.ts',
    [
      '// The build writes this from the fields of the kinds.',
      'export interface KindConfigs {',
      ...lines,
      '}\n',
    ].join('\n'),
  );
}

const withoutDescriptions = (schema) =>
  JSON.parse(
    JSON.stringify(schema, (key, value) =>
      key === 'description' && typeof value === 'string' ? undefined : value,
    ),
  );

/**
 * Compiles the schemas to validators at build time. Compiling them at run time would triple the time of an
 * idle sweep.
 */
export function compileValidators(schemas) {
  const ajv = new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true, code: { source: true } });
  mkdirSync('dist/validators', { recursive: true });
  // A command needs few of them, so each is a file that is loaded on first use.
  const getters = Object.entries(schemas).map(([name, schema], index) => {
    const file = `${name.replace('/', '.')}.cjs`;
    writeFileSync(`dist/validators/${file}`, standaloneCode(ajv, ajv.compile(withoutDescriptions(schema))));
    return `get ${JSON.stringify(name)}() { return (loaded[${index}] ??= load('#validators/${file}')); },`;
  });
  writeFileSync(
    VALIDATORS,
    [
      "import { createRequire } from 'node:module';",
      'const [load, loaded] = [createRequire(import.meta.url), []];',
      'export const validators = {',
      ...getters,
      '};\n',
    ].join('\n'),
  );
}
