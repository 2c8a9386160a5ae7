import type * as Shlex from 'shlex';
import { messageOf, UserError } from './errors.js';
import { onFirstUse } from './on-first-use.js';
import { quoted } from './text.js';

const shlex = onFirstUse<typeof Shlex>('shlex');

export type Command = string | string[];

const LONGEST = 128 * 1024;
const QUOTED_OR_ESCAPED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
const SHELL_SYNTAX = /&&|\|\||[|;<>`\n]|\$\(|&(?=\s|$)/;

/** Replaces quoted and escaped text with underscores, so that offsets still agree with the original line. */
function unquotedParts(line: string): string {
  if (line.length > LONGEST) throw new UserError('the command is longer than 128 KiB. Put it in a script.');
  return line.replace(QUOTED_OR_ESCAPED, (part) => '_'.repeat(part.length));
}

export function withoutComment(line: string): string {
  const start = unquotedParts(line).search(/(^|\s)#/);
  return start === -1 ? line : line.slice(0, start);
}

/** Splits a command into words. Shell syntax is refused, because no shell will run the command. */
export function wordsOf(command: Command): [string, ...string[]] {
  const [program, ...rest] = typeof command === 'string' ? splitLine(command.trim()) : command;
  if (!program) throw new UserError('the command is empty. Give a program and its arguments.');
  if ([program, ...rest].some((word) => word.includes('\0')))
    throw new UserError('the command holds a NUL character. Remove it.');
  return [program, ...rest];
}

function splitLine(line: string): string[] {
  const syntax = SHELL_SYNTAX.exec(unquotedParts(line))?.[0];
  if (syntax) {
    throw new UserError(
      `${quoted(line)} has an unquoted ${quoted(syntax)}, but commands never meet a shell. Put it in a script and allow that: watchers allow /path/to/script`,
    );
  }
  try {
    return shlex().split(line);
  } catch (error) {
    throw new UserError(`${quoted(line)} has an unclosed quote or escape (${messageOf(error)}). Close it.`);
  }
}

/**
 * Quotes a word for a shell. shlex's `quote` is not used: its `split` loses backslashes from a word with an
 * apostrophe.
 */
function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function commandText(command: Command): string {
  return typeof command === 'string' ? command : command.map(quote).join(' ');
}

export function startsWithWords(words: readonly string[], prefix: readonly string[]): boolean {
  return prefix.length > 0 && prefix.every((word, index) => word === words[index]);
}
