// This is the form that adds a watcher, with its preview.

import { perform } from '../../actions/perform.js';
import { preview, type Preview } from '../../actions/watchers/preview.js';
import { refusalsOf } from '../../actions/watchers/refusals.js';
import { UserError } from '../../core/errors.js';
import { required } from '../../core/fields.js';
import { quoted } from '../../core/text.js';
import { own } from '../../core/values.js';
import { defaultNextAction } from '../../kinds/defaults.js';
import { REPLY } from '../../kinds/mail/account.js';
import { kinds } from '../../kinds/table.js';
import { Anyway, Form, isInsisted, WatcherControls } from '../forms/controls.js';
import { keyInputs, OPTION_INPUTS, readInputs, typedIn, type Input } from '../forms/inputs.js';
import { JOBS, type Job } from '../forms/jobs.js';
import { handleForm, type Filled } from '../forms/refusal.js';
import { address, watcherAddress, type FormHandler, type Page } from '../page.js';
import { Heading } from '../parts/layout.js';
import { Previewed } from '../parts/preview.js';

export function jobNamed(name: string): Job {
  const found = own(JOBS, name);
  if (!found) throw new UserError(`${quoted(name)} is not a kind that can be added here.`);
  return found;
}

/** Lists a job's inputs. The next action is required unless what has been typed so far says it all. */
function inputsOf({ kind, main }: Job, values: URLSearchParams): Input[] {
  const keys = keyInputs(kind, kinds[kind]?.fields ?? REPLY.fields);
  const [{ config, expect_every: expected }] = readInputs(values, [...keys, ...OPTION_INPUTS]);
  const needsAction = kind !== 'reply' && !defaultNextAction({ kind, config, expect_every: expected });
  // The first input is the target, unless the key that can stand in for it is filled in.
  const hasOtherTarget = ['glob', 'in_reply_to'].some((key) => key in config);
  const isRequired = (name: string) =>
    name === 'escalate' ? needsAction : name === main[0] && !hasOtherTarget;
  return [...keys, ...OPTION_INPUTS].map((input) =>
    isRequired(input.name) ? { ...input, field: required(input.field) } : input,
  );
}

export function jobPage(name: string, filled: Filled, shown?: Preview): Page {
  const job = jobNamed(name);
  const title = `Add: ${job.title.charAt(0).toLowerCase()}${job.title.slice(1)}`;
  const body = (
    <>
      <Heading title={title} under={`Tells you when ${job.summary}.`}>
        <a class="button" href="add">
          Something else
        </a>
      </Heading>
      <div class="columns">
        <Form
          action="add"
          hidden={{ job: name, back: address('add', { job: name }) }}
          filled={filled}
          class="stack"
        >
          <WatcherControls inputs={inputsOf(job, filled.values)} filled={filled} job={job} />
          {/* Preview comes first, so that it is what Enter does. */}
          <div class="buttons">
            <button name="preview" value="on" class={shown ? undefined : 'primary'}>
              Preview
            </button>
            <button class={shown && 'primary'}>Add watcher</button>
            <Anyway filled={filled}>Add it anyway</Anyway>
          </div>
        </Form>
        <section
          class={shown ? 'card preview ready' : 'card preview'}
          tabindex={-1}
          autofocus={Boolean(shown)}
        >
          <h2>Preview {shown && <span class="soft">not added yet</span>}</h2>
          {shown ? (
            <Previewed shown={shown} />
          ) : (
            <p class="soft">
              See what it reads now, and the messages that you may get. Nothing is saved or sent.
            </p>
          )}
        </section>
      </div>
    </>
  );
  return { title, section: 'add', body };
}

export const addWatcher: FormHandler = (home, values) => {
  const name = values.get('job') ?? typedIn(values, 'kind');
  const job = jobNamed(name);
  const { kind } = job;
  const inputs = inputsOf(job, values);
  const isPreview = values.has('preview') || values.has('choice');
  // A preview needs no next action, since the reading is worth seeing before the user has thought of one.
  const lacksAction =
    isPreview &&
    typedIn(values, 'escalate').trim() === '' &&
    inputs.find((input) => input.name === 'escalate' && input.field.required);
  return handleForm(values, {
    inputs,
    read: inputs.filter((input) => input !== lacksAction),
    again: (filled) => jobPage(name, filled),
    otherFaults: (changes) => refusalsOf(home, kind, changes),
    async act(changes) {
      const request = { ...changes, kind, ...(lacksAction && { escalate: '(what to do then)' }) };
      if (isPreview) return jobPage(name, { values }, await preview(home, request));
      const {
        entry,
        created,
        first_look: look,
        warnings,
      } = await perform(home, 'add', { watcher: request, wary: !isInsisted(values) });
      const text = created ? 'Added.' : 'Already watching.';
      return { to: watcherAddress(entry.id), text, look, warnings, watcher: entry.id };
    },
  });
};
