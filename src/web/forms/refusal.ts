import { LikelyMistake } from '../../actions/watchers/likely-mistake.js';
import { Ambiguity, DamagedState, UnwritableState, UserError, type Candidate } from '../../core/errors.js';
import { UNCLEAR_HALF } from '../../core/repeat/words.js';
import { quoted } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import type { Outcome, Page } from '../page.js';
import { configKeyOf, readInputs, typedIn, type Changes, type Input } from './inputs.js';

/** `values` are for inputs that are no keys of a config. */
export type Choice = Candidate & { values?: Record<string, string> };

/** Why a form was refused. `at` names the input at fault, and is missing if the whole form is at fault. */
export interface Refusal {
  at?: string;
  text: string;
  /** What the input may have meant. */
  choices?: Choice[];
  /** The input is valid, so the user may insist on it. */
  isDoubt?: boolean;
}

/** A form as it is shown: the values of its inputs, and why they were refused. */
export interface Filled {
  values: URLSearchParams;
  refusals?: Refusal[];
  /** A repeat that is shown before it is saved. `agreed` comes back with the form. */
  repeat?: { rule: string; next: Instant[]; agreed: string };
}

export const blank = (): Filled => ({ values: new URLSearchParams() });

/** Offers both halves of the day for an hour that could be in either. */
function halvesOf(field: string, typed: string): Choice[] {
  const hour = /\b(at \d\d?(?::\d\d)?|\d\d?:\d\d|\d\d?$)/i;
  return (hour.test(typed) ? ['am', 'pm'] : []).map((half) => {
    const about = typed.replace(hour, `$1${half}`);
    return { about, config: {}, values: { [field]: about } };
  });
}

/** Attaches an error to the input that it names first, and calls each field by its label. */
function refusalFor(error: UserError, inputs: readonly Input[], values: URLSearchParams): Refusal {
  const find = (name: string) => inputs.find((input) => input.name === name || configKeyOf(input) === name);
  const labelOf = (name: string, key?: string) => {
    const input = find(name);
    return input ? `“${input.label}”` : (key ?? name);
  };
  const input = error.fields.map(find).find(Boolean) ?? (error.field === 'config' ? inputs[0] : undefined);
  const text = error instanceof Ambiguity ? error.question : error.wordedWith(labelOf);
  return {
    at: input?.name,
    text: !input || text.includes(labelOf(input.name)) ? text : `${labelOf(input.name)}: ${text}`,
    choices:
      error instanceof Ambiguity
        ? error.choices
        : input && text.includes(UNCLEAR_HALF)
          ? halvesOf(input.name, typedIn(values, input.name).trim())
          : undefined,
    isDoubt: error instanceof LikelyMistake,
  };
}

function asRefusal(error: unknown): UserError {
  if (!(error instanceof UserError) || error instanceof DamagedState || error instanceof UnwritableState)
    throw error;
  return error;
}

interface Handling {
  inputs: readonly Input[];
  /** Shows the form again, with what was typed and the reasons. */
  again(filled: Filled): Page | Promise<Page>;
  act(changes: Changes): Promise<Outcome | Page>;
  /** Finds the form's other faults once it has one, so that all are shown at once. */
  otherFaults?(changes: Changes): Promise<UserError[]>;
  /** The inputs to read, if that is not all of them. */
  read?: readonly Input[];
}

/** Does what a form asks, or shows the form again with each fault at its input. */
export async function handleForm(values: URLSearchParams, handling: Handling): Promise<Outcome | Page> {
  const { inputs, read = inputs } = handling;
  const [changes, errors] = readInputs(values, read);
  try {
    if (errors.length === 0) return await handling.act(changes);
  } catch (error) {
    errors.push(asRefusal(error));
  }
  if (!(errors[0] instanceof LikelyMistake)) errors.push(...((await handling.otherFaults?.(changes)) ?? []));
  const refusals: Refusal[] = [];
  for (const error of errors) {
    const refusal = refusalFor(asRefusal(error), inputs, values);
    // A fault that names an input which is refused already may only follow from that one.
    if (!refusals.some(({ at }) => at === refusal.at || error.fields.includes(at ?? '')))
      refusals.push(refusal);
  }
  return { ...(await handling.again({ values, refusals })), isRefusal: true };
}

/** Refuses to overwrite what somebody else has changed. The form then counts that change as seen, so saving again replaces it. */
export function changedMeanwhile(form: URLSearchParams, field: string, text: string): UserError {
  form.set(`was.${field}`, text);
  return new UserError(
    (name) =>
      `${name(field)} was changed to ${quoted(text)} meanwhile, so nothing was saved. Save again to replace that with yours.`,
  );
}
