import { randomUUID } from 'node:crypto';
import type { Child } from 'hono/jsx';
import type { Form as FieldForm } from '../../core/fields.js';
import { configKeyOf, type Input, typedIn } from './inputs.js';
import type { Filled } from './refusal.js';

type Hidden = Record<string, string | null | undefined>;

/** A POST form. Its random `once` field tells a form that is sent twice from two forms with the same values. */
export function Form(props: {
  action: string;
  hidden?: Hidden;
  filled?: Filled;
  class?: string;
  children?: Child;
}) {
  const refusal = props.filled?.refusal;
  return (
    <form method="post" action={props.action} class={props.class} novalidate>
      {Object.entries({ ...props.hidden, once: randomUUID() }).map(
        ([name, value]) => typeof value === 'string' && <input type="hidden" name={name} value={value} />,
      )}
      {refusal && !refusal.at && (
        <p class="notice bad lines" role="alert" tabindex={-1} autofocus>
          {refusal.text}
        </p>
      )}
      {props.children}
    </form>
  );
}

/** A form that is one button. `about` tells the button from similar buttons, for a user who cannot see its row. */
export function Button(props: {
  action: string;
  hidden: Hidden;
  about?: string;
  class?: string;
  children: string;
}) {
  return (
    <Form action={props.action} hidden={props.hidden}>
      <button class={props.class} aria-label={props.about && `${props.children}: ${props.about}`}>
        {props.children}
      </button>
    </Form>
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
      autocomplete="off"
      autocapitalize="off"
      {...shared}
    />
  );
}

export function Control({ input, filled, wide }: { input: Input; filled: Filled; wide?: boolean }) {
  const { name, label, hint, field } = input;
  const id = `field-${name}`;
  const error = filled.refusal?.at === name ? filled.refusal.text : undefined;
  const shared = {
    id,
    name,
    'aria-describedby': error ? `${id}-error ${id}-hint` : `${id}-hint`,
    'aria-required': field.required && 'true',
    'aria-invalid': error && 'true',
    autofocus: Boolean(error),
  };
  return (
    <div
      class={['field', field.form === 'flag' && 'flag', (wide || error) && 'wide'].filter(Boolean).join(' ')}
    >
      <label for={id}>{label}</label>
      <Box input={input} value={typedIn(filled.values, name)} shared={shared} />
      {error && (
        <p class="error lines" id={`${id}-error`}>
          {error}
        </p>
      )}
      <p class="hint" id={`${id}-hint`}>
        {hint}
      </p>
    </div>
  );
}

/** A group of inputs. The first input is the main one, and takes a whole line. */
export function Controls({ inputs, filled }: { inputs: readonly Input[]; filled: Filled }) {
  return (
    <div class="fields">
      {inputs.map((input, index) => (
        <Control input={input} filled={filled} wide={index === 0} />
      ))}
    </div>
  );
}

/** Inputs that are folded away, unless one of them is filled in or wrong. */
function More({ title, inputs, filled }: { title: string; inputs: readonly Input[]; filled: Filled }) {
  const isOpen = inputs.some(({ name }) => filled.values.get(name) || filled.refusal?.at === name);
  return inputs.length === 0 ? null : (
    <details open={isOpen}>
      <summary>{title}</summary>
      <div class="fields">
        {inputs.map((input) => (
          <Control input={input} filled={filled} />
        ))}
      </div>
    </details>
  );
}

const MAIN_OPTIONS = ['escalate', 'title', 'by'];
const MAIN_KEYS = 7;

/** The inputs for a watcher's config, and then for its options. */
export function WatcherControls({ inputs, filled }: { inputs: readonly Input[]; filled: Filled }) {
  const keys = inputs.filter(configKeyOf);
  const options = inputs.filter((input) => !keys.includes(input));
  const main = keys.filter(({ field }, index) => field.required || (!field.isTuning && index < MAIN_KEYS));
  return (
    <>
      {keys.length > 0 && (
        <fieldset class="card">
          <legend>What to watch</legend>
          <Controls inputs={main} filled={filled} />
          <More
            title="More ways to ask"
            inputs={keys.filter((input) => !main.includes(input))}
            filled={filled}
          />
        </fieldset>
      )}
      <fieldset class="card">
        <legend>When it happens</legend>
        <Controls inputs={options.filter(({ name }) => MAIN_OPTIONS.includes(name))} filled={filled} />
        <More
          title="Timing, reminders and channels"
          inputs={options.filter(({ name }) => !MAIN_OPTIONS.includes(name))}
          filled={filled}
        />
      </fieldset>
    </>
  );
}
