import { commandText } from '../core/command-line.js';
import { parseDuration, tryDuration } from '../core/duration.js';
import { UserError, withLabel } from '../core/errors.js';
import { suggest } from '../core/nearest.js';
import type { NewJob, NewWatcher } from '../core/requests.js';
import { quoted } from '../core/text.js';
import { own, type JsonObject } from '../core/values.js';
import { kinds, OFFERED_KINDS } from '../kinds/table.js';
import { parseWebUrl } from '../system/http.js';

/** The watcher that the operands of `add` ask for. Flags override these values. */
export type Asked = Pick<NewWatcher, 'kind' | 'title' | 'escalate'> & {
  config: JsonObject;
  job?: Pick<NewJob, 'mode' | 'command'>;
};

interface Shortcut {
  form: string;
  /** Splits what follows the name and its colon into the arguments of `config`. */
  parts: RegExp;
  kind: string;
  config(first: string, second: string): JsonObject;
}

const SHORTCUTS: Record<string, Shortcut> = {
  'pr-merged': {
    form: 'REPO:N',
    parts: /^([^:\s]+\/[^:\s]+):(\d+)$/,
    kind: 'github_pr',
    config: (repo, number) => ({ pr: `${repo}#${number}` }),
  },
  'ci-status': {
    form: 'REPO:BRANCH',
    parts: /^([^:\s]+\/[^:\s]+):(\S+)$/,
    kind: 'github_run',
    config: (repo, branch) => ({ repo, branch }),
  },
  'file-changed': { form: 'PATH', parts: /^(.+)$/, kind: 'file_mtime', config: (path) => ({ path }) },
  'log-line': {
    form: 'PATH:PATTERN',
    parts: /^([^:]+):(.+)$/,
    kind: 'log_line',
    config: (path, match) => ({ path, match }),
  },
  'port-open': {
    form: 'HOST:PORT',
    parts: /^(.+:\d+)$/,
    kind: 'port_open',
    config: (address) => ({ address }),
  },
  'task-completed': {
    form: 'LOOP',
    parts: /^([^:]+)$/,
    kind: 'loop_status',
    config: (id) => ({ id, status: 'completed' }),
  },
  'watcher-state': {
    form: 'ID:STATUS',
    parts: /^(.+):(\w+)$/,
    kind: 'watcher_status',
    config: (id, status) => ({ id, status }),
  },
};
const WORD_FORMS = {
  reply: { form: 'reply WORDS [--by WHEN]', kind: 'mail_search' },
  until: { form: 'until -- COMMAND', kind: 'shell' },
  timer: { form: 'timer DURATION [TEXT]', kind: 'date_reached' },
  run: { form: 'run -- COMMAND', kind: 'job' },
  stream: { form: 'stream -- COMMAND', kind: 'job' },
};

export const SHORT_FORMS = [
  ...Object.values(WORD_FORMS).map(({ form }) => form),
  ...Object.entries(SHORTCUTS).map(([name, { form }]) => `${name}:${form}`),
];
export const ADDABLE = [...OFFERED_KINDS, ...Object.keys(WORD_FORMS)];

/**
 * Counts the leading words that make up a duration, since an unquoted "1h 30m" or "10 minutes" comes as several
 * words. A later part must be smaller than the first, so "5m 3d print" is 5 minutes.
 */
function wordsOfDuration(words: string[]): number {
  const durations = words.map((_, last) => tryDuration(words.slice(0, last + 1).join(' ')));
  const shortest = durations.find((each) => each !== undefined) ?? 0;
  return durations.findLastIndex((each) => each !== undefined && each < 2 * shortest) + 1;
}

function fromWordForm(name: keyof typeof WORD_FORMS, words: string[]): Asked {
  const { form, kind } = WORD_FORMS[name];
  const [first] = words;
  if (name === 'reply') return { kind: name, config: { words: words.join(' ') } };
  if (first === undefined) throw new UserError(`${name} needs more. The form is: watchers add ${form}`);
  if (name === 'until') return { kind, config: { command: words, not_yet_codes: 'any' } };
  if (name !== 'timer') return { kind, config: {}, job: { mode: name, command: words } };
  const length = wordsOfDuration(words);
  const date = words.slice(0, length).join(' ') || first;
  withLabel('timer', () => parseDuration(date));
  return {
    kind,
    config: { date },
    title: `Timer (${date})`,
    escalate: words.slice(length).join(' ') || 'Time is up.',
  };
}

/** The kind that a word stands for as `add`'s first operand, if any. */
export function kindMeantBy(word: string): string | undefined {
  if (own(kinds, word)) return word;
  return own(WORD_FORMS, word)?.kind ?? own(SHORTCUTS, word.split(':')[0] ?? '')?.kind;
}

const TARGETS: [RegExp, string][] = [
  [/^https?:\/\/[^/]+\/[^/]+\/[^/]+\/pull\/\d+|^[\w.-]+\/[\w.-]+#\d+$/, 'github_pr'],
  [/^https?:\/\//i, 'http'],
  [/^from:/i, 'mail_search'],
  [/^(\/|~\/|\.\.?\/)/, 'file_exists'],
  [/^\d{4}-\d\d-\d\d/, 'date_reached'],
  [/^[\w.-]+:\d+$/, 'port_open'],
];

/** Guesses the kind of a target that was given with no kind before it. */
export const kindOfTarget = (target: string) => TARGETS.find(([form]) => form.test(target))?.[1];

/** Reads `add`'s operands: a kind and its target, or one of the short forms. */
export function readOperands([first = '', ...rest]: string[]): Asked {
  if (own(WORD_FORMS, first)) return fromWordForm(first as keyof typeof WORD_FORMS, rest);
  const [name = '', ...afterName] = first.split(':');
  const shortcut = own(SHORTCUTS, name);
  if (shortcut) {
    const [whole, one = '', two = ''] = shortcut.parts.exec(afterName.join(':')) ?? [];
    if (whole === undefined || rest.length > 0)
      throw new UserError(
        `${quoted([first, ...rest].join(' '))} is malformed. The form is: ${name}:${shortcut.form}`,
      );
    return { kind: shortcut.kind, config: shortcut.config(one, two) };
  }

  const kind = own(kinds, first);
  if (/^remind(er)?$/.test(first))
    throw new UserError(
      `A reminder has a command of its own: ${rest.length > 1 ? commandText(['watchers', 'remind', ...rest]) : 'watchers remind WHEN TEXT'}`,
    );
  if (/^[^\s@:/]+@[\w.-]+$/.test(first))
    throw new UserError(
      `For the answer to a mail that you sent them: ${commandText(['watchers', 'add', 'reply', first])}\nFor any mail from them: ${commandText(['watchers', 'add', 'mail_search', `from:${first}`])} --then TEXT`,
    );
  const likely = kind ? undefined : kindOfTarget(first);
  if (likely)
    throw new UserError(
      `Say which kind of watcher it is, such as: ${commandText(['watchers', 'add', likely, parseWebUrl(first)?.password ? 'URL' : first, ...rest])} --then TEXT`,
    );
  if (!kind)
    throw new UserError(
      `${quoted(name)} is not a kind. ${suggest(name, [...ADDABLE, ...Object.keys(SHORTCUTS)])} See: watchers add --help`,
    );
  const [key = ''] = Object.keys(kind.fields);
  if (rest.length > 1 && kind.fields[key]?.form !== 'command') {
    throw new UserError(
      `${first} takes one ${key}, but got ${rest.length}: ${quoted(rest.join(' '))}. Put quotes around it.`,
    );
  }
  return { kind: first, config: rest.length === 0 ? {} : { [key]: rest.length === 1 ? rest[0] : rest } };
}
