import { perform } from '../../actions/perform.js';
import { refusalsOf } from '../../actions/watchers/refusals.js';
import { field, required } from '../../core/fields.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import type { NamedOption } from '../../core/options.js';
import { hasEnded } from '../../core/phase.js';
import { quoted } from '../../core/text.js';
import { isObject, own } from '../../core/values.js';
import type { Entry } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import { isJob } from '../../kinds/job.js';
import { kindOf, OFFERED_KINDS } from '../../kinds/table.js';
import { asStored, show, type Listed } from '../../views/list.js';
import { Anyway, Form, isInsisted, WatcherControls } from '../forms/controls.js';
import { configKeyOf, inputFor, typedIn, type Input } from '../forms/inputs.js';
import { JOBS } from '../forms/jobs.js';
import { changedMeanwhile, handleForm, type Filled } from '../forms/refusal.js';
import { storedInputs, type StoredInput } from '../forms/stored.js';
import { idIn, watcherAddress, type FormHandler, type Page, type View } from '../page.js';
import { Heading } from '../parts/layout.js';
import { titleFor } from '../parts/state.js';

/**
 * Names the hidden field that remembers what an input held when the form was loaded. Only inputs that differ
 * from that value are saved.
 */
const formerly = ({ name }: Input) => `was.${name}`;

function isChanged(form: URLSearchParams, input: StoredInput): boolean {
  const typed = typedIn(form, input.name);
  return typed !== typedIn(form, formerly(input)) && !(input.hasSecret && typed === '');
}

/**
 * Hints for the inputs that cannot be emptied. The Add page's hints speak of defaults, which would be untrue
 * here.
 */
const HINTS: Record<string, string> = {
  title: 'What is awaited',
  every: 'Such as 1h',
  expires: `Such as 2w or a date; at most ${MAX_LIFE_DAYS} days from now`,
};

const hintFor = ({ name, hint, text, hasSecret }: StoredInput) =>
  hasSecret ? `It holds a secret. Leave it empty to keep ${text}` : (HINTS[name] ?? hint);

/** Lists an entry's inputs. An entry whose kind is not known also gets a choice of kinds, and the chosen kind's keys. */
function inputsOf(entry: Entry, home: Home, chosen?: string | null): StoredInput[] {
  if (kindOf(entry)) return storedInputs(entry, home);
  const kind = required(
    field.choice(`${quoted(entry.kind)} is not a kind. Choose the one that was meant`, OFFERED_KINDS),
  );
  return [
    { ...inputFor('kind', 'Kind', kind), text: '', hasSecret: false },
    ...storedInputs({ ...entry, kind: chosen ?? '' }, home),
  ];
}

/** `wanted` is the key whose input a link has asked to have in view. */
function editForm(
  { id, entry, problem }: Listed,
  inputs: StoredInput[],
  filled: Filled,
  wanted?: string | null,
): Page {
  const hidden = Object.fromEntries(
    inputs.map((input) => [formerly(input), filled.values.get(formerly(input))]),
  );
  const shown = inputs.map((input) => ({ ...input, hint: hintFor(input) }));
  const hiddenValues = inputs.filter(({ hasSecret }) => hasSecret).map(({ name }) => name);
  const main = [
    'kind',
    ...(own(JOBS, String(entry.kind))?.main ?? ['escalate']),
    'title',
    'expires',
    ...hiddenValues,
    ...[
      wanted,
      (entry.config?.selector ?? entry.config?.pick) && 'pick',
      entry.config?.changed && 'ignore',
    ].flatMap((key) => (typeof key === 'string' ? [key, `config.${key}`] : [])),
  ];
  const body = (
    <div class="narrow">
      <Heading
        title={`Edit “${titleFor(entry, id)}”`}
        under="If you change what it asks, it starts afresh."
      />
      {problem && !filled.refusals && <p class="notice bad">It is invalid: {problem}</p>}
      {entry.last_error && !hasEnded(entry) && !filled.refusals && (
        <p class="notice bad">It cannot be checked: {entry.last_error}</p>
      )}
      <Form action="edit" hidden={{ id, ...hidden }} filled={filled} class="stack">
        <WatcherControls inputs={shown} filled={filled} job={{ main }} />
        <div class="buttons">
          <button class="primary">Save</button>
          <a class="button" href={watcherAddress(id)}>
            Back
          </a>
          <Anyway filled={filled}>Save it anyway</Anyway>
        </div>
      </Form>
    </div>
  );
  return { title: 'Edit', section: 'watchers', body };
}

export const editPage: View = (home, query) => {
  const listed = show(home, idIn(query));
  const inputs = inputsOf(listed.entry, home);
  const values = new URLSearchParams();
  for (const input of inputs) {
    values.set(formerly(input), input.text);
    if (!input.hasSecret) values.set(input.name, input.text);
  }
  return editForm(listed, inputs, { values }, query.get('show'));
};

function requireUnchanged(form: URLSearchParams, changed: Input[], current: Entry, home: Home): void {
  const now = inputsOf(current, home, form.get('kind'));
  for (const input of changed) {
    const text = now.find(({ name }) => name === input.name)?.text ?? '';
    if (text !== typedIn(form, formerly(input))) throw changedMeanwhile(form, input.name, text);
  }
}

export const editWatcher: FormHandler = (home, form) => {
  const listed = show(home, idIn(form));
  const { id, entry, problem } = listed;
  const inputs = inputsOf(entry, home, form.get('kind'));
  const changed = inputs.filter((input) => isChanged(form, input));
  const emptied = changed.filter(({ name }) => typedIn(form, name).trim() === '');
  const unset = emptied.map((input) => configKeyOf(input) ?? input.name);
  // A value of an invalid entry may only have the wrong type, so each of its keys is saved as the form reads it.
  const retyped = problem
    ? inputs.filter((input) => !input.hasSecret && (configKeyOf(input) || input.name === 'kind'))
    : [];
  const isNeeded = (input: StoredInput) =>
    emptied.includes(input) && (input.field as NamedOption).alwaysStored;
  const read = [...new Set([...changed, ...retyped])].map((input) =>
    isNeeded(input) ? { ...input, field: required(input.field) } : input,
  );
  const kept = Object.entries(isObject(entry.config) ? entry.config : {}).filter(
    ([key]) => !unset.includes(key),
  );
  return handleForm(form, {
    inputs,
    read,
    again: (filled) => editForm(listed, inputs, filled),
    otherFaults: (changes) =>
      refusalsOf(home, form.get('kind') ?? entry.kind, {
        ...changes,
        config: {
          ...Object.fromEntries(kept),
          ...('pick' in changes.config && { selector: undefined, label: undefined }),
          ...changes.config,
        },
      }),
    async act(changes) {
      if (read.length === 0) return { to: watcherAddress(id), text: 'Nothing was changed.' };
      const saved = asStored(
        await perform(home, 'edit', {
          name: id,
          changes: { ...changes, unset },
          wary: !isInsisted(form),
          requireUnchanged: (current) => requireUnchanged(form, changed, current, home),
        }),
      );
      // Whoever gives an expired watcher a new expiry wants it watched. The renewal is an action of its own.
      const isRenewal = saved.entry.status === 'expired' && changes.expires !== undefined && !isJob(entry);
      const { renewed = [] } = isRenewal
        ? await perform({ ...home, caller: { source: 'page' } }, 'renew', {
            names: [id],
            expires: saved.entry.expires_at,
          })
        : {};
      const { first_look: look, warnings } = renewed[0] ?? saved;
      return {
        to: watcherAddress(id),
        text: isRenewal ? 'Saved, and watched again.' : 'Saved.',
        look,
        warnings,
        watcher: id,
      };
    },
  });
};
