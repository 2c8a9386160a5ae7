import type { ErrorObject } from 'ajv';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { isObject } from '../core/values.js';
import { validators } from './validators.js';

export interface SchemaProblem {
  /** The top-level key that the problem is under. */
  key: string;
  text: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text in quotes',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list in [ ]',
  object: 'a set of keys in { }',
  null: 'null',
};

function describe(error: ErrorObject, prefix: string, showValues: boolean): SchemaProblem {
  const steps = error.instancePath.split('/').slice(1);
  const value = error.data;
  const at = (...more: string[]) => prefix + [...steps, ...more].join('.');
  const params = error.params as {
    additionalProperty?: string;
    missingProperty?: string;
    allowedValues?: unknown[];
    type?: string | string[];
  };
  const key = steps[0] ?? params.additionalProperty ?? params.missingProperty ?? '';
  const subject =
    (at().replace(/\.$/, '') || 'it') + (showValues && !isObject(value) ? ` is ${quoted(value)}, but` : '');
  switch (error.keyword) {
    case 'additionalProperties': {
      const unknown = params.additionalProperty ?? '';
      return {
        key,
        text: `${quoted(at(unknown))} is not a known key. ${suggest(unknown, Object.keys(error.parentSchema?.properties ?? {}))}`,
      };
    }
    case 'required':
      return { key, text: `${at(params.missingProperty ?? '')} is missing. Add it.` };
    case 'enum':
      return {
        key,
        text: `${subject} must be one of the valid values. ${suggest(String(value), (params.allowedValues ?? []).map(String))}`,
      };
    case 'type':
      return {
        key,
        text: `${subject} must be ${[params.type ?? []]
          .flat()
          .map((type) => TYPE_NAMES[type])
          .join(' or ')}.`,
      };
    case 'minLength':
    case 'minItems':
      return { key, text: `${at()} is empty. Give it a value.` };
    default:
      return { key, text: `${subject} ${error.message}.` };
  }
}

/**
 * Lists what is wrong with a value. Unknown keys come first, since a typo also makes the intended key look
 * missing.
 */
export function schemaProblems(
  schema: string,
  value: unknown,
  prefix: string,
  options?: { showValues: boolean },
): SchemaProblem[] {
  const validate = validators[schema];
  if (!validate) throw new Error(`The build has no schema named ${schema}`);
  if (validate(value)) return [];
  const isTypo = (error: ErrorObject) => Number(error.keyword === 'additionalProperties');
  return (validate.errors ?? [])
    .toSorted((a, b) => isTypo(b) - isTypo(a))
    .slice(0, 50)
    .map((error) => describe(error, prefix, options?.showValues ?? true));
}

/** The names of the schemas in one folder of `schemas/`. */
export function schemaNames(folder: string): string[] {
  return Object.keys(validators).flatMap((name) =>
    name.startsWith(`${folder}/`) ? [name.slice(folder.length + 1)] : [],
  );
}
