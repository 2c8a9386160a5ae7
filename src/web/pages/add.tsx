import { formatDuration, MINUTE } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { field, type Fields, required } from '../../core/fields.js';
import { quoted } from '../../core/text.js';
import { own } from '../../core/values.js';
import { REPLY } from '../../kinds/mail/account.js';
import { kindOf, kinds } from '../../kinds/table.js';
import { add } from '../../operations/watchers/add.js';
import { type Preview, preview } from '../../operations/watchers/preview.js';
import { type Suggestion, suggestWatchers } from '../../operations/watchers/suggest.js';
import { Button, Control, Form, WatcherControls } from '../forms/controls.js';
import { changesIn, type Input, inputsFor, OPTION_INPUTS, typedIn } from '../forms/inputs.js';
import { type Filled, actOrShowRefusal } from '../forms/refusal.js';
import { type Action, address, type Page, type View, watcherAddress } from '../page.js';
import { Look, Warnings } from '../parts/answers.js';
import { Heading, Section } from '../parts/layout.js';
import { capitalised, inWords, When } from '../parts/values.js';

const OFFERED: Record<string, { summary: string; fields: Fields }> = {
  reply: REPLY,
  ...Object.fromEntries(Object.entries(kinds).filter(([, kind]) => !kind.isInternal)),
};

const ADDRESS: Input = {
  name: 'url',
  label: 'Paste a URL',
  hint: 'A product, a feed or any page. It is read once, to see what can be watched there',
  field: required(field.text('')),
};

function offered(kind: string): { summary: string; inputs: Input[] } {
  const found = own(OFFERED, kind);
  if (!found) throw new UserError(`${quoted(kind)} is not a kind that can be added here.`);
  return { summary: found.summary, inputs: [...inputsFor(found.fields), ...OPTION_INPUTS] };
}

export function AddressForm({ filled = { values: new URLSearchParams() } }: { filled?: Filled }) {
  return (
    <Form action="suggest" hidden={{ loop: filled.values.get('loop') }} filled={filled} class="card inline">
      <Control input={ADDRESS} filled={filled} />
      <button class="primary">Look</button>
    </Form>
  );
}

function Suggested({
  suggestion: { why, kind, config },
  values,
}: {
  suggestion: Suggestion;
  values: URLSearchParams;
}) {
  // A suggestion has the placeholder "URL" in place of an address that holds a secret.
  const whole = { ...config, ...(config.url === 'URL' && { url: typedIn(values, 'url').trim() }) };
  const hidden = Object.fromEntries(
    Object.entries(whole).map(([key, value]) => [`config.${key}`, String(value)]),
  );
  return (
    <li>
      <div class="what">{why}</div>
      <Button action="add" hidden={{ kind, ...hidden, loop: values.get('loop'), preview: 'on' }} about={why}>
        Choose
      </Button>
    </li>
  );
}

function choicePage(filled: Filled, suggestions: Suggestion[] = []): Page {
  const loop = filled.values.get('loop') ?? undefined;
  const body = (
    <>
      <Heading title="Add a watcher" under="Say what you are waiting for, and stop thinking about it." />
      <AddressForm filled={filled} />
      {suggestions.length > 0 && (
        <Section title="What can be watched there">
          <ul class="card rows">
            {suggestions.map((each) => (
              <Suggested suggestion={each} values={filled.values} />
            ))}
          </ul>
        </Section>
      )}
      <Section title="Or pick a kind">
        <ul class="kinds">
          {Object.entries(OFFERED).map(([kind, { summary }]) => (
            <li>
              <a class="card" href={address('add', { kind, loop })}>
                <strong>{inWords(kind)}</strong> <span class="soft">{capitalised(summary)}</span>
              </a>
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
  return { title: 'Add a watcher', section: 'add', body };
}

function Previewed({ shown: { entry, first_look: look, message, to, warnings } }: { shown: Preview }) {
  if (!message)
    return (
      <>
        <p>
          <a href={watcherAddress(entry.id)}>{entry.title}</a> has that key already, so nothing would be
          added.
        </p>
        <Warnings lines={warnings} />
      </>
    );
  const moment = kindOf(entry)?.moment?.(entry.config);
  return (
    <>
      <h3>What it reads now</h3>
      {look && <Look report={look} />}
      <Warnings
        lines={[look?.answer === 'yes' && 'It is already true, so it would fire at the next sweep.']}
      />
      <h3>The message{to.length > 0 && `, to ${to.join(', ')}`}</h3>
      <div class="message">
        <strong>{message.subject}</strong>
        <p class="lines">{message.text}</p>
      </div>
      <p class="soft small">
        {moment === undefined ? (
          `Checked every ${formatDuration(entry.cadence_minutes * MINUTE)}`
        ) : (
          <>
            Fires <When at={moment} full />
          </>
        )}
        .{' '}
        {entry.late_at && (
          <>
            Expected by <When at={entry.late_at} full />.{' '}
          </>
        )}
        Expires <When at={entry.expires_at} full />.
      </p>
      <Warnings lines={warnings} />
    </>
  );
}

function formPage(kind: string, filled: Filled, shown?: Preview): Page {
  const { summary, inputs } = offered(kind);
  const body = (
    <>
      <Heading title={`Add: ${inWords(kind)}`} under={`Tells you when ${summary}.`}>
        <a class="button" href="add">
          Another kind
        </a>
      </Heading>
      <div class="columns">
        <Form action="add" hidden={{ kind }} filled={filled} class="stack">
          <WatcherControls inputs={inputs} filled={filled} />
          {/* Preview comes first, so that it is what Enter does. */}
          <div class="buttons bar">
            <button name="preview" value="on" class={shown ? undefined : 'primary'}>
              Preview
            </button>
            <button class={shown && 'primary'}>Add watcher</button>
          </div>
        </Form>
        <section
          class={shown ? 'card preview ready' : 'card preview'}
          tabindex={-1}
          autofocus={Boolean(shown)}
        >
          <h2>Preview</h2>
          {shown ? (
            <Previewed shown={shown} />
          ) : (
            <p class="soft">
              See what it reads now, and the message that you would get. Nothing is saved or sent.
            </p>
          )}
        </section>
      </div>
    </>
  );
  return { title: `Add: ${inWords(kind)}`, section: 'add', body };
}

export const addPage: View = (_home, values) => {
  const kind = values.get('kind');
  return kind ? formPage(kind, { values }) : choicePage({ values });
};

export const suggestFor: Action = (home, values) =>
  actOrShowRefusal(
    values,
    [ADDRESS],
    ({ refusal }) => choicePage({ values, refusal: refusal && { ...refusal, at: ADDRESS.name } }),
    async () => choicePage({ values }, await suggestWatchers(home, typedIn(values, 'url').trim())),
  );

export const addWatcher: Action = (home, values) => {
  const kind = typedIn(values, 'kind');
  const { inputs } = offered(kind);
  return actOrShowRefusal(
    values,
    inputs,
    (filled) => formPage(kind, filled),
    async () => {
      const request = { ...changesIn(values, inputs), kind };
      if (values.has('preview')) {
        // A preview needs no next action, since the reading is worth seeing before the user has thought of one.
        const escalate = request.escalate ?? (kind === 'reply' ? undefined : '(what to do then)');
        return formPage(kind, { values }, await preview(home, { ...request, escalate }));
      }
      const { entry, created, first_look: look, warnings } = await add(home, request);
      return { to: watcherAddress(entry.id), text: created ? 'Added.' : 'Already watching.', look, warnings };
    },
  );
};
