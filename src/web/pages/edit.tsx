import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import type { NamedOption } from '../../core/options.js';
import { quoted } from '../../core/text.js';
import { type Entry } from '../../core/watcher.js';
import { show } from '../../operations/watchers/list.js';
import { edit } from '../../operations/watchers/edit.js';
import type { Home } from '../../store/home.js';
import { Form, WatcherControls } from '../forms/controls.js';
import { changesIn, configKeyOf, type Input, typedIn } from '../forms/inputs.js';
import { type Filled, actOrShowRefusal } from '../forms/refusal.js';
import { type StoredInput, storedInputs } from '../forms/stored.js';
import { type Action, idIn, type Page, type View, watcherAddress } from '../page.js';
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

function editForm(id: string, entry: Entry, inputs: StoredInput[], filled: Filled): Page {
  const hidden = Object.fromEntries(
    inputs.map((input) => [formerly(input), filled.values.get(formerly(input))]),
  );
  const shown = inputs.map((input) => ({ ...input, hint: hintFor(input) }));
  const body = (
    <div class="narrow">
      <Heading title={`Edit “${titleFor(entry, id)}”`} under="A change to what it asks arms it anew." />
      <Form action="edit" hidden={{ id, ...hidden }} filled={filled} class="stack">
        <WatcherControls inputs={shown} filled={filled} />
        <div class="buttons bar">
          <button class="primary">Save</button>
          <a class="button" href={watcherAddress(id)}>
            Back
          </a>
        </div>
      </Form>
    </div>
  );
  return { title: 'Edit', section: 'watchers', body };
}

export const editPage: View = (home, query) => {
  const { id, entry } = show(home, idIn(query));
  const inputs = storedInputs(entry, home);
  const values = new URLSearchParams();
  for (const input of inputs) {
    values.set(formerly(input), input.text);
    if (!input.hasSecret) values.set(input.name, input.text);
  }
  return editForm(id, entry, inputs, { values });
};

/**
 * Refuses to overwrite a value that somebody else changed meanwhile. The form then counts that change as seen,
 * so saving again replaces it.
 */
function requireUnchanged(form: URLSearchParams, changed: Input[], current: Entry, home: Home): void {
  const now = storedInputs(current, home);
  for (const input of changed) {
    const text = now.find(({ name }) => name === input.name)?.text ?? '';
    if (text === typedIn(form, formerly(input))) continue;
    form.set(formerly(input), text);
    throw new UserError(
      (name) =>
        `${name(input.name)} was changed to ${quoted(text)} meanwhile, so nothing was saved. Save again to replace that with yours.`,
    );
  }
}

export const editWatcher: Action = (home, form) => {
  const { id, entry } = show(home, idIn(form));
  const inputs = storedInputs(entry, home);
  return actOrShowRefusal(
    form,
    inputs,
    (filled) => editForm(id, entry, inputs, filled),
    async () => {
      const changed = inputs.filter((input) => isChanged(form, input));
      if (changed.length === 0) return { to: watcherAddress(id), text: 'Nothing was changed.' };
      const emptied = changed.filter(({ name }) => typedIn(form, name).trim() === '');
      const needed = emptied.find(({ field }) => (field as NamedOption).alwaysStored);
      if (needed) throw new UserError((name) => `${name(needed.name)} is empty. Fill it in.`);
      const changes = {
        ...changesIn(form, changed),
        unset: emptied.map((input) => configKeyOf(input) ?? input.name),
      };
      const saved = await edit(home, id, changes, (current) =>
        requireUnchanged(form, changed, current, home),
      );
      return { to: watcherAddress(id), text: 'Saved.', look: saved.first_look, warnings: saved.warnings };
    },
  );
};
