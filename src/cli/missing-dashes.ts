// Other tools take a command and their own flags in any order. `add` needs `--` between the two, so this file
// shows the user where `--` goes.

import type { Command } from 'commander';
import { commandText } from '../core/command-line.js';
import { UserError } from '../core/errors.js';
import { MISNAMED } from '../core/misnamed.js';
import { masked } from '../core/secrets/inline.js';
import { own } from '../core/values.js';
import { kinds } from '../kinds/table.js';
import { flagOf } from './flag-name.js';

const KEYS_OF = { until: Object.keys(kinds.shell?.fields ?? {}), run: ['cwd'], stream: ['cwd'] };

/**
 * Throws an error with the corrected command line, if `add until`, `add run` or `add stream` is ambiguous
 * without `--`.
 */
export function requireDashes(add: Command, args: readonly string[], before: readonly string[]): void {
  if (args.includes('--') || args.includes('--help')) return;
  const ours: string[] = [];
  const command: string[] = [];
  let form: string | undefined;
  for (const rest = [...args]; rest.length > 0;) {
    const word = rest.shift() as string;
    const [flag] = word.split('=');
    const ofKind = (form ? own(KEYS_OF, form) : undefined)?.some((key) => flagOf(key) === flag);
    const option = add.options.find(({ long, hidden }) => long === flag && (!hidden || ofKind));
    if (option) ours.push(word, ...(option.required && word === flag ? rest.splice(0, 1) : []));
    else if (form) command.push(word);
    else if (own(KEYS_OF, word)) form = word;
    else return;
  }
  const has = (...flags: string[]) => ours.some((word) => flags.includes(word.split('=')[0] ?? ''));
  const needsWait = !has('--wait') && has('--timeout', '--follow', '--keep', '--exit-status');
  const [program] = command;
  if (!program || program.startsWith('-') || !(needsWait || command.some((word) => /^-./.test(word)))) return;
  const waits = needsWait || !has('--wait', '--escalate', '--then') ? ['--wait'] : [];
  throw new UserError(
    `Our flags go before --, and the command after it:\n  ${commandText(['watchers', 'add', form as string, ...before, ...ours, ...waits, '--', ...command])}`,
  );
}

/** Throws an error with the corrected command line, if a flag of `add` has another tool's name. */
export function requireOurNames(add: Command, args: readonly string[], before: readonly string[]): void {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const isValue = (index: number) =>
    add.options.some(({ long, required }) => required && long === args[index - 1]);
  const corrected = args.flatMap((word, index) => {
    const [, name = '', value] = /^--([a-z-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const ours = index < end && !isValue(index) && own(MISNAMED, name.replaceAll('-', '_'));
    if (index < end && args[index - 1] === '--stable' && /^\d+$/.test(word)) return `${word}s`;
    if (!ours) return word;
    const lacksTime = name === 'stable' && !/^\d/.test(args[index + 1] ?? '');
    return [flagOf(ours), ...(value === undefined ? (lacksTime ? ['10s'] : []) : [value])];
  });
  if (String(corrected) !== String(args))
    throw new UserError(
      `A flag has another name here:\n  ${masked(commandText(['watchers', 'add', ...before, ...corrected]))}`,
    );
}
