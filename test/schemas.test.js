import fs from 'node:fs';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validators } from '../src/home/validators.js';

const ajv = new Ajv({ allowUnionTypes: true });
const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom('', '😀'.repeat(200), '😀'.repeat(201), 0, -1, 1.5, 1e9, [], [''], { env: 'A' }, undefined),
);
const TEXTS = ['a', '1', 'a/b', 'j-1', 'a@b.example', 'https://a.example', '08:00'];

function fitting({ type, enum: choices, pattern, minimum = 1, items, required = [], properties }) {
  if (choices) return choices[0];
  const [first = 'string'] = [type].flat();
  if (first === 'string') return TEXTS.find((text) => new RegExp(pattern ?? '').test(text));
  if (first === 'array') return [fitting(items)];
  if (first === 'object') return Object.fromEntries(required.map((key) => [key, fitting(properties[key])]));
  return first === 'boolean' || minimum;
}

test.each(Object.keys(validators))('the compiled validator of %s agrees with its schema file', (name) => {
  const schema = JSON.parse(fs.readFileSync(`schemas/${name}.schema.json`, 'utf8'));
  const fits = ajv.compile(schema);
  const key = fc.constantFrom('typo', ...Object.keys(schema.properties));
  const changed = fc.tuple(key, oddValue).map(([each, value]) => ({ ...fitting(schema), [each]: value }));
  const values = [fitting(schema), null, ...fc.sample(changed, { seed: 7, numRuns: 300 })];
  const expected = values.map((value) => fits(value));
  expect(new Set(expected)).toEqual(new Set([true, false]));
  expect(values.map((value) => validators[name](value))).toEqual(expected);
});
