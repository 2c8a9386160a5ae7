import { DamagedState, UnwritableState, UserError } from '../../core/errors.js';
import type { Page } from '../page.js';
import { configKeyOf, type Input } from './inputs.js';

/** Why a form was refused. `at` names the input at fault, and is missing if the whole form is at fault. */
export interface Refusal {
  at?: string;
  text: string;
}

/** A form as it is shown: the values of its inputs, and why they were refused. */
export interface Filled {
  values: URLSearchParams;
  refusal?: Refusal;
}

/**
 * Matches a config key or the first word of an error. A user's quoted value is matched too, only so that it
 * stays unchanged.
 */
const KEY_IN_TEXT = /"(?:[^"\\]|\\.)*"|\bconfig\.(?!toml)\w+|(?<![\w/.-])[a-z]+(?:_[a-z]+)+\b|^[a-z]+(?= )/g;

/**
 * Attaches an error to its input, and calls each field by its label. An error that is not about the input is
 * rethrown.
 */
export function refusalFor(error: unknown, inputs: readonly Input[]): Refusal {
  if (!(error instanceof UserError) || error instanceof DamagedState || error instanceof UnwritableState)
    throw error;
  const find = (name: string | undefined) =>
    inputs.find((input) => input.name === name) ??
    inputs.find((input) => name && configKeyOf(input) === name);
  const named = error.fields.map(find);
  const labelOf = (name: string) => {
    const input = find(name);
    named.push(input);
    return input ? `“${input.label}”` : name;
  };
  // A kind words its own refusals, and calls its fields by their keys.
  const text = error.wordedWith(labelOf).replace(KEY_IN_TEXT, labelOf);
  const isAboutConfig = error.field === 'config';
  return { text, at: (named.find(Boolean) ?? (isAboutConfig ? inputs[0] : undefined))?.name };
}

/** Does what a form asks. If the input is refused, `again` shows the form with what was typed, and the reason. */
export async function actOrShowRefusal<T>(
  values: URLSearchParams,
  inputs: readonly Input[],
  again: (filled: Filled) => Page | Promise<Page>,
  act: () => Promise<T>,
): Promise<T | Page> {
  try {
    return await act();
  } catch (error) {
    return { ...(await again({ values, refusal: refusalFor(error, inputs) })), isRefusal: true };
  }
}
