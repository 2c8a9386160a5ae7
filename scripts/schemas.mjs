import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';

/** The schemas as the source defines them, by name. */
export async function definedSchemas() {
  const outfile = path.resolve('node_modules/.cache/watchers/schemas.mjs');
  await build({
    entryPoints: ['src/operations/setup/schemas.ts'],
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    // The validators are what is being made, and nothing is validated while a schema is read.
    plugins: [
      {
        name: 'no-validators',
        setup(plugin) {
          plugin.onResolve({ filter: /\/(validators|schema-tests)\.js$/ }, () => ({
            path: 'none',
            namespace: 'none',
          }));
          plugin.onLoad({ filter: /./, namespace: 'none' }, () => ({
            contents: 'export const validators = {}, schemaTests = {}',
          }));
        },
      },
    ],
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
  // Any string passes, since a caller's own variable may have that type.
  if (choices) return [...choices.map((choice) => `'${choice}'`), '(string & {})'].join(' | ');
  const one = (name) =>
    name === 'array' ? `readonly ${typeOf(items)}[]` : name === 'integer' ? 'number' : name;
  return [type].flat().map(one).join(' | ');
}

/** For the library's callers. The kinds' own types would bring in those of all that the kinds import. */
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

const AJV_LENGTH = 'require("ajv/dist/runtime/ucs2length").default';
/** Gives the same as Ajv's, whose loop over each character would be the hottest code of a sweep. */
const LENGTH = String.raw`(text) => (/[\ud800-\udbff]/.test(text) ? [...text].length : text.length)`;
/** Ajv has no option to leave out the one error that it builds before it gives up. */
const FIRST_ERROR = /validate\d+\.errors = \[\{.*?\}\];(?=return false;)/g;

/** A module that exports `table`: a validator for each schema, by name. */
function validatorsCode(schemas, table, options) {
  const ajv = new Ajv({ ...options, allowUnionTypes: true, code: { source: true, esm: true } });
  const names = Object.keys(schemas);
  for (const name of names) ajv.addSchema(schemas[name], name);
  const code = standaloneCode(ajv, Object.fromEntries(names.map((name, index) => [`v${index}`, name])));
  const members = names.map((name, index) => `${JSON.stringify(name)}: v${index}`);
  return `${code.replace(AJV_LENGTH, () => LENGTH).replaceAll('export const', 'const')}\nexport const ${table} = { ${members.join()} };\n`;
}

/** Each schema is compiled twice. Saying only yes or no takes a quarter of the code, which saves an idle sweep 1.5 ms. */
export function compileValidators(schemas) {
  const withoutDescriptions = JSON.parse(
    JSON.stringify(schemas, (key, value) =>
      key === 'description' && typeof value === 'string' ? undefined : value,
    ),
  );
  writeFileSync(
    'src/store/schema-tests.js',
    validatorsCode(withoutDescriptions, 'schemaTests', { messages: false }).replace(FIRST_ERROR, ''),
  );
  writeFileSync(
    'src/store/validators.js',
    validatorsCode(schemas, 'validators', { allErrors: true, verbose: true }),
  );
}
