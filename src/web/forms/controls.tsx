import { randomUUID } from 'node:crypto';
import { useContext, type Child } from 'hono/jsx';
import type { Form as FieldForm } from '../../core/fields.js';
import { cut, oneLine } from '../../core/text.js';
import type { JsonObject } from '../../core/values.js';
import { Advice } from '../parts/advice.js';
import { RowContext, useVisit } from '../parts/visit.js';
import { configKeyOf, typedIn, type Input } from './inputs.js';
import type { Job } from './jobs.js';
import type { Choice, Filled } from './refusal.js';

type Hidden = Record<string, string | null | undefined>;

/**
 * A POST form. Its random `once` field tells a form that is sent twice from two forms with the same values, and
 * `shown` tells how old its page is.
 */
export function Form(props: {
  action: string;
  hidden?: Hidden;
  filled?: Filled;
  class?: string;
  children?: Child;
}) {
  const place = { back: useVisit().here, row: useContext(RowContext) };
  const hidden = { ...place, ...props.hidden, once: randomUUID(), shown: performance.now().toFixed() };
  const refusal = props.filled?.refusals?.find(({ at }) => !at);
  return (
    <form method="post" action={props.action} class={props.class} novalidate>
      {Object.entries(hidden).map(
        ([name, value]) => typeof value === 'string' && <input type="hidden" name={name} value={value} />,
      )}
      {refusal && (
        <p class="notice bad lines" role="alert" tabindex={-1} autofocus>
          <span>
            <Advice text={refusal.text} watcher={props.hidden?.id} />
          </span>
        </p>
      )}
      {/* Enter presses a form's first button, which must not be one of the choices. */}
      {props.filled?.refusals?.some(({ choices }) => choices) && <button hidden name="preview" value="on" />}
      {props.children}
    </form>
  );
}

/**
 * A form that is one button. `about` tells the button from similar buttons, for a user who cannot see its row. A
 * button that changes nothing `isHarmless`, and so never asks first.
 */
export function Button(props: {
  action: string;
  hidden: Hidden;
  about?: string;
  class?: string;
  isHarmless?: boolean;
  children: string;
}) {
  const label = props.about && `${props.children}: ${cut(oneLine(props.about), 200)}`;
  return (
    <Form action={props.action} hidden={props.hidden}>
      <button
        class={props.class}
        aria-label={label}
        name={props.isHarmless ? undefined : 'press'}
        value={label ?? props.children}
      >
        {props.children}
      </button>
    </Form>
  );
}

/** The button by which a user insists on a form that was refused only as a likely mistake. */
export function Anyway({ filled, children }: { filled: Filled; children: string }) {
  return filled.refusals?.some(({ isDoubt }) => isDoubt) ? (
    <button name="press" value={children} class="insist">
      {children}
    </button>
  ) : null;
}

export const isInsisted = (form: URLSearchParams) => form.has('press');

/** Puts the choice that was pressed into the form, in the place of the input that fitted several things. */
export function applyChoice(form: URLSearchParams): void {
  const choice = form.get('choice');
  for (const [name, value] of new URLSearchParams(choice ?? '')) form.set(name, value);
}

/** Converts a config to the values of its inputs. */
export const valuesOfConfig = (config: JsonObject): Record<string, string> =>
  Object.fromEntries(
    Object.entries(config).map(([key, value]) => [`config.${key}`, value === true ? 'on' : String(value)]),
  );

function Choices({ at, choices }: { at: string; choices: Choice[] }) {
  return (
    <div class="choices">
      {choices.map(({ about, config, values }) => (
        <button
          name="choice"
          value={new URLSearchParams({
            [at]: '',
            ...valuesOfConfig(config),
            ...values,
            ...('in_reply_to' in config && { thread: about }),
          }).toString()}
        >
          {about}
        </button>
      ))}
    </div>
  );
}

const CODE: FieldForm[] = ['path', 'glob', 'pattern', 'command'];

function Box({ input: { field }, value, shared }: { input: Input; value: string; shared: object }) {
  const choices = field.schema.enum as string[] | undefined;
  if (field.form === 'flag') return <input type="checkbox" checked={value !== ''} {...shared} />;
  if (choices)
    return (
      <select {...shared}>
        {[...new Set(['', ...choices, value])].map((choice) => (
          <option value={choice} selected={choice === value}>
            {choice || '—'}
          </option>
        ))}
      </select>
    );
  // A browser drops the first line break of a text area.
  if (value.includes('\n') || field.form === 'lines')
    return <textarea rows={4} {...shared}>{`\n${value}`}</textarea>;
  return (
    <input
      type="text"
      value={value}
      class={CODE.includes(field.form) ? 'code' : undefined}
      inputmode={field.form === 'integer' ? 'numeric' : undefined}
      autocapitalize="off"
      {...shared}
    />
  );
}

export function Control({ input, filled, wide }: { input: Input; filled: Filled; wide?: boolean }) {
  const { name, label, hint, field } = input;
  const id = `field-${name}`;
  const thread = name === 'config.in_reply_to' && typedIn(filled.values, name) && filled.values.get('thread');
  // A Message-ID means nothing to a person, so a mail that was chosen is shown by its subject.
  if (thread && !filled.refusals?.some(({ at }) => at === name))
    return (
      <p class="field wide">
        <input type="hidden" name={name} value={typedIn(filled.values, name)} />
        <input type="hidden" name="thread" value={thread} />
        <strong>The mail</strong> {thread}
      </p>
    );
  const refusal = filled.refusals?.find(({ at }) => at === name);
  const shared = {
    id,
    name,
    'aria-describedby': refusal ? `${id}-error ${id}-hint` : `${id}-hint`,
    'aria-required': field.required && 'true',
    'aria-invalid': refusal && 'true',
    autofocus: Boolean(refusal),
  };
  return (
    <div
      class={['field', field.form === 'flag' && 'flag', (wide || refusal) && 'wide']
        .filter(Boolean)
        .join(' ')}
    >
      <div class="label">
        <label for={id}>{label}</label>
        {field.required && <span aria-hidden="true">required</span>}
      </div>
      <Box input={input} value={typedIn(filled.values, name)} shared={shared} />
      {refusal && (
        <p class="error lines" id={`${id}-error`}>
          <Advice text={refusal.text} />
        </p>
      )}
      {refusal?.choices && <Choices at={name} choices={refusal.choices} />}
      <p class="hint" id={`${id}-hint`}>
        {hint}
      </p>
    </div>
  );
}

/** A group of inputs. The first input is the main one, and takes a whole line, as a next action does. */
export function Controls({ inputs, filled }: { inputs: readonly Input[]; filled: Filled }) {
  return (
    <div class="fields">
      {inputs.map((input, index) => (
        <Control input={input} filled={filled} wide={index === 0 || input.name === 'escalate'} />
      ))}
    </div>
  );
}

function Folded({ title, inputs, filled }: { title: string; inputs: readonly Input[]; filled: Filled }) {
  return inputs.length === 0 ? null : (
    <details>
      <summary>{title}</summary>
      <div class="fields">
        {inputs.map((input) => (
          <Control input={input} filled={filled} />
        ))}
      </div>
    </details>
  );
}

/** A watcher's inputs. The job's main ones are in view, as is any that is filled in or wrong, and the rest are folded. */
export function WatcherControls({
  inputs,
  filled,
  job,
}: {
  inputs: readonly Input[];
  filled: Filled;
  job: Pick<Job, 'main' | 'preset'>;
}) {
  const { values, refusals = [] } = filled;
  const isInView = (name: string): boolean =>
    job.main.includes(name) ||
    typedIn(values, name) !== (job.preset?.[name] ?? '') ||
    refusals.some(({ at }) => at === name) ||
    (name === 'otherwise' && isInView('by'));
  const rank = (input: Input) => {
    const place = job.main.indexOf(input.name);
    return (configKeyOf(input) ? 0 : 100) + (place === -1 ? 50 : place);
  };
  const shown = inputs.filter(({ name }) => isInView(name)).toSorted((a, b) => rank(a) - rank(b));
  const rest = inputs.filter((input) => !shown.includes(input));
  return (
    <div class="card">
      <Controls inputs={shown} filled={filled} />
      <Folded title="More ways to ask" inputs={rest.filter(configKeyOf)} filled={filled} />
      <Folded
        title="Timing, reminders and channels"
        inputs={rest.filter((input) => !configKeyOf(input))}
        filled={filled}
      />
    </div>
  );
}
