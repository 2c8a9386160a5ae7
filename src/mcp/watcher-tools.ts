import { addJob } from '../actions/add-job.js';
import { perform } from '../actions/perform.js';
import { UserError } from '../core/errors.js';
import { field, objectSchema, required, type Field, type Values } from '../core/fields.js';
import { suggest } from '../core/nearest.js';
import { watcherOptions } from '../core/options.js';
import type { Stored } from '../core/reports.js';
import { masked } from '../core/secrets/inline.js';
import { quoted } from '../core/text.js';
import type { JsonObject } from '../core/values.js';
import { mostEvents, type Entry } from '../core/watcher.js';
import type { Home } from '../home/home.js';
import { defaultTitle } from '../kinds/defaults.js';
import { isJob } from '../kinds/job.js';
import { replyFields } from '../kinds/mail/account.js';
import { kindNamed, kinds } from '../kinds/table.js';
import { check } from '../views/check.js';
import { asStored, list, show, showNamed, type Listed } from '../views/list.js';
import { logs } from '../views/logs.js';
import { correctedCall } from './corrected-call.js';
import { fitted, fittedLogs, limited } from './fitting.js';
import { bare, limit, project, timezone } from './inputs.js';
import { outputs } from './outputs.js';
import { defineTool, READS } from './tool.js';
import { timeoutOf, waitFields, waitFor } from './waiting.js';

const id = required(bare(field.text('')));

const jobFields = {
  command: required(field.command('An allowlisted program and its arguments')),
  cwd: field.path("Where it runs; default: this server's directory"),
};

const OFFERED = [
  ...Object.entries(kinds).flatMap(([kind, { summary, fields }]) =>
    isJob({ kind }) ? [] : [{ kind, summary, fields }],
  ),
  {
    kind: 'reply',
    summary: 'a mail that the human sent is answered; it needs no then',
    fields: replyFields,
  },
  {
    kind: 'until',
    summary: 'the same as shell, where any failure is not yet',
    fields: kindNamed('shell').fields,
  },
  { kind: 'run', summary: 'a command that this starts has ended', fields: jobFields },
  { kind: 'stream', summary: 'a command that this starts prints lines, or ends', fields: jobFields },
];
const KIND_NAMES = OFFERED.map(({ kind }) => kind);

const { escalate, ...otherOptions } = watcherOptions;
/** The manual's word is `then`, and an entry's is `escalate`. */
// oxlint-disable-next-line unicorn/no-thenable -- the value is no function
const options = { then: escalate, ...otherOptions, escalate: field.text('The same as then') };
const withThen = <T extends { then?: string; escalate?: string }>({ then, ...input }: T) => ({
  ...input,
  escalate: then ?? input.escalate,
});

const EXAMPLES = [
  'CI ends: github_pr {"pr":"o/r#12","when":"checks_done"}. Always give when: merged, approved, checks_done, checks_pass, or activity for any comment, review or push',
  'A branch breaks: github_run {"repo":"o/r","branch":"main","fails":true}',
  'A site goes down: http {"url":U,"down":true}. With url alone it waits for the site to be UP, as port_open does',
  'A page says something: http {"url":U,"text":"In stock"}; "absent":true for gone; "changed":true for any change',
  'A JSON value: http {"url":U,"jq":".state==\\"done\\""}; a number: "jq":".queue","above":100',
  'price {"url":U,"below":40}; log_line {"path":P,"match":"ERROR"}; mail_search {"query":"from:a@b.example subject:invoice"}',
  'A stale file: file_mtime {"path":P,"unchanged_for":"26h"}; certificate {"address":H,"lead_days":14}; file_exists takes "glob" for a pattern',
];

const addFields = {
  kind: required(bare(field.choice('', KIND_NAMES))),
  ...options,
  wait: field.flag(
    'You will wait for it: checks come within seconds, it expires in an hour, and the human is told only if you are gone',
  ),
  timeout: field.duration('Wait for it in this call, this long; at most 1h. Implies wait'),
  keep: waitFields.keep,
  timezone,
};

/** The watcher options without their descriptions, which only the `add` tool gives. */
const editOptions = Object.fromEntries(
  Object.entries(options).map(([name, option]) => [name, bare<Field>(option)]),
) as unknown as typeof options;

const withView = ({ entry, view }: Listed) => ({ ...entry, view });

const wholeAnswer = (name: string) => `For all of it, run: watchers check ${name}`;

function withFittedLook(stored: Stored): Stored {
  const { first_look: look } = stored;
  return { ...stored, first_look: look && fitted(look, wholeAnswer(look.id)) };
}

/** Says what was asked, whatever title was given, so that a misunderstanding shows at once. */
function firesWhen(entry: Entry): string {
  const most = mostEvents(entry);
  const asked = isJob(entry)
    ? 'its command has ended, or for a stream has printed a line'
    : defaultTitle(kindNamed(entry.kind), entry);
  const { fails, match, changed } = entry.config;
  const how =
    entry.kind !== 'shell'
      ? ''
      : fails
        ? ' fails'
        : match
          ? ` prints ${quoted(match)}`
          : changed
            ? ' prints something else'
            : ' succeeds';
  return `${masked(asked)}${how}${entry.holds_for ? ` for ${entry.holds_for}` : ''}; ${most === 1 ? 'once' : most === Infinity ? 'every time' : `up to ${most} times`}`;
}

function addAnyKind(home: Home, input: Values<typeof addFields> & { config: JsonObject }): Promise<Stored> {
  const request = { ...withThen(input), wait: input.wait ?? input.timeout !== undefined };
  const { kind } = input;
  if (kind === 'until')
    return perform(home, 'add', {
      watcher: { ...request, kind: 'shell', config: { not_yet_codes: 'any', ...input.config } },
    });
  if (kind !== 'run' && kind !== 'stream') return perform(home, 'add', { watcher: request });
  const { command, cwd, ...config } = input.config;
  const isWords = Array.isArray(command) && command.every((word) => typeof word === 'string');
  if (typeof command !== 'string' && !isWords)
    throw new UserError('config.command is missing. Give a program and its arguments.', {
      field: 'config.command',
    });
  if (cwd !== undefined && typeof cwd !== 'string')
    throw new UserError('config.cwd is not text. Give a directory.', { field: 'config.cwd' });
  return addJob(home, { ...request, config, mode: kind, command, cwd }, { needsAllowlist: true });
}

export const watcherTools = {
  add: defineTool({
    description:
      'Register a watcher. It outlives this conversation: when its answer turns yes, the human gets one message with the next action. Yes when:\n' +
      OFFERED.map(({ kind, summary, fields }) => `${kind} {${Object.keys(fields)[0]}}: ${summary}`).join(
        '\n',
      ) +
      `\nCommon jobs, as kind and config:\n${EXAMPLES.join('\n')}`,
    fields: {
      ...addFields,
      config: required<JsonObject>({
        form: 'text',
        schema: {
          type: 'object',
          description: "The kind's keys. The main one is in braces above; the kinds tool has them all",
        },
      }),
    },
    output: outputs.added,
    whyWrong: (input) =>
      correctedCall(input, addFields, OFFERED.find(({ kind }) => kind === input.kind)?.fields),
    effects: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    async run(home, input, call) {
      const { timeout } = input;
      timeoutOf(timeout);
      const added = withFittedLook(await addAnyKind(home, input));
      const stored = { fires_when: firesWhen(added.entry), ...added };
      if (timeout === undefined) return stored;
      const waited = await waitFor(home, [stored.entry.id], { timeout }, call);
      return { ...stored, entry: show(home, stored.entry.id).entry, ...waited };
    },
  }),
  remind: defineTool({
    description: 'Remind the human at a time, once or again and again.',
    fields: {
      when: required(field.text('Such as "friday 9am" or "every monday"; a bare day means 09:00')),
      text: required(field.text('What to remind of')),
      timezone,
    },
    output: outputs.reminded,
    effects: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    run: (home, input) => perform(home, 'remind', input),
  }),
  kinds: defineTool({
    description: 'The config keys of a kind, for add and edit. With no kind, a line on each.',
    fields: { kind: field.text('One of the kinds of add') },
    output: outputs.kinds,
    whyWrong: ({ kind }) =>
      typeof kind !== 'string' || KIND_NAMES.includes(kind)
        ? undefined
        : `kind cannot be ${quoted(kind)}. ${suggest(kind, KIND_NAMES)}`,
    effects: READS,
    run: (_home, input) => ({
      kinds: OFFERED.filter(({ kind }) => kind === (input.kind ?? kind)).map(({ kind, summary, fields }) => ({
        kind,
        summary: `Yes when ${summary}`,
        ...(input.kind && { config: objectSchema(fields) }),
      })),
    }),
  }),
  list: defineTool({
    description: 'The active watchers, and any that is invalid or still owed.',
    fields: {
      all: field.flag('Ended ones too'),
      loop: field.text("Only this loop's"),
      words: field.text('Only those with these words'),
      project,
      limit,
    },
    output: outputs.list,
    effects: READS,
    run: (home, input) => limited('watchers', list(home, input).map(withView), input.limit, 'last'),
  }),
  show: defineTool({
    description: 'One watcher.',
    fields: { id },
    output: outputs.entry,
    effects: READS,
    run(home, input) {
      const named = showNamed(home, input.id);
      return 'loop' in named ? named.loop : withView(named);
    },
  }),
  check: defineTool({
    description:
      'Look once, saving and sending nothing. The answer is yes, maybe, not_yet or could_not_check; the last is not a no.',
    fields: { id },
    output: outputs.look,
    // The tool is not read-only, since checking a shell watcher runs its command.
    effects: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
    async run(home, input) {
      const report = await check(home, input.id);
      return fitted(report, wholeAnswer(report.id));
    },
  }),
  cancel: defineTool({
    description: "End a watcher without a message. A job's command is stopped.",
    fields: { id },
    output: outputs.entry,
    effects: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    async run(home, input) {
      const [{ entry, dropped }] = await perform(home, 'cancel', { names: [input.id] });
      return { ...entry, ...(dropped.length > 0 && { dropped }) };
    },
  }),
  renew: defineTool({
    description: 'Extend a watcher, or carry on with an ended one.',
    fields: {
      id: bare(field.text('')),
      expiring: field.flag('Instead of id: all the ongoing ones that end within 30 days'),
      expires: bare(watcherOptions.expires),
      date: field.text('A new date, for date_reached'),
      timezone,
    },
    output: outputs.renewed,
    effects: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
    async run(home, input) {
      if ((input.id === undefined) !== Boolean(input.expiring))
        throw new UserError('Give either id or expiring.', { field: 'id' });
      const { renewed } = await perform(home, 'renew', {
        ...input,
        names: input.id === undefined ? undefined : [input.id],
      });
      return input.id !== undefined && renewed[0]
        ? withFittedLook(renewed[0])
        : { renewed: renewed.map(({ entry }) => entry.id) };
    },
  }),
  edit: defineTool({
    description:
      'Change a watcher. The inputs mean what they do in add. A change to what it asks arms it anew.',
    fields: { id, ...editOptions, unset: field.names('Options and config keys to remove'), timezone },
    more: { config: { type: 'object', description: 'The keys to change' } },
    output: outputs.stored,
    effects: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: true },
    run: async (home, { id: name, ...changes }) =>
      withFittedLook(asStored(await perform(home, 'edit', { name, changes: withThen(changes) }))),
  }),
  wait: defineTool({
    description:
      'Check watchers live until one fires or the timeout passes. After a timeout they are still active: call again, or leave them to cron. An event is returned until you ack it.',
    fields: { ids: required(field.names("The watchers' ids", { minItems: 1 })), ...waitFields },
    output: outputs.waited,
    effects: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
    run: (home, input, call) => waitFor(home, input.ids, input, call),
  }),
  logs: defineTool({
    description: "A job's output so far, from its end, up to 8 KB a call.",
    fields: {
      id,
      tail: field.integer('At most this many lines', { maximum: 1e7 }),
      before: field.integer('Only lines before this one', { minimum: 1, maximum: 1e7 }),
    },
    output: outputs.logs,
    effects: READS,
    run: (home, input) => fittedLogs(logs(home, input.id, input)),
  }),
};
