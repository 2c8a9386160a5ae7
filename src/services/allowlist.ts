import fs from 'node:fs';
import path from 'node:path';
import { commandText, startsWithWords, withoutComment, wordsOf } from '../core/command-line.js';
import { blamingKey, messageOf, Problem, UserError } from '../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../core/limits.js';
import { quoted } from '../core/text.js';
import type { Home } from '../home/home.js';
import { maskedValue } from '../secrets/configs.js';
import { expandTilde } from '../system/paths.js';
import { directoriesOf, findProgram } from '../system/programs.js';
import { readText } from '../system/read-text.js';

export interface Allowlist {
  text: string;
  prefixes: string[][];
  /** An error for each line that could not be parsed. Such a line allows nothing. */
  problems: string[];
}

/**
 * Throws if another user owns the file or anyone may write to it. Whoever can change the allowlist, or the
 * directory that a command runs in, decides what runs.
 */
function requireOurs(file: string): void {
  const { uid, mode } = fs.statSync(file);
  // Root can change any file anyway, so a file that root owns adds no risk.
  if (uid !== process.getuid?.() && uid !== 0) {
    throw new Problem(
      'unsafe',
      `${file} belongs to another user`,
      'Take it over with chown, or use one of your own (--cwd, for a directory).',
    );
  }
  if (mode & 0o002)
    throw new Problem(
      'unsafe',
      `anyone may write to ${file}`,
      'Run chmod o-w on it, or use one of your own (--cwd, for a directory).',
    );
}

/** Normalises a command for comparison: `~` in the program is expanded, and accents get one encoding. */
function comparable(home: Home, [program = '', ...args]: readonly string[]): string[] {
  return [expandTilde(program, home.world.env), ...args].map((word) => word.normalize());
}

export function readAllowlist(home: Home): Allowlist {
  const file = home.files.allowlist;
  if (fs.existsSync(file)) requireOurs(file);
  const allowlist: Allowlist = { text: readText(file, MAX_SETTINGS_BYTES) ?? '', prefixes: [], problems: [] };
  allowlist.text.split(/\r\n?|\n/).forEach((line, index) => {
    try {
      const prefix = withoutComment(line).trim();
      if (prefix) allowlist.prefixes.push(comparable(home, wordsOf(prefix)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      allowlist.problems.push(`${file}, line ${index + 1}: ${messageOf(error)}`);
    }
  });
  return allowlist;
}

export function isAllowed(home: Home, allowlist: Allowlist, words: readonly string[]): boolean {
  const command = comparable(home, words);
  return allowlist.prefixes.some((prefix) => startsWithWords(command, prefix));
}

/** A command as the allowlist has it: a program that is named by a relative path gets its absolute one. */
export function withAbsoluteProgram(
  [program, ...args]: [string, ...string[]],
  cwd: string,
): [string, ...string[]] {
  return [/^[^/~].*\//.test(program) ? path.resolve(cwd, program) : program, ...args];
}

export function locateProgram(home: Home, name: string): string {
  const program = expandTilde(name, home.world.env);
  if (program.includes('/') && !program.startsWith('/')) {
    throw new Problem(
      'program',
      `${quoted(name)} is a relative path`,
      'Give the absolute path, in the command and in the allowlist.',
    );
  }
  const found = findProgram(program, home.path);
  if (found) return found;
  const elsewhere = findProgram(program, directoriesOf(home.world.env.PATH ?? ''));
  if (elsewhere)
    throw new Problem(
      'program',
      `${quoted(name)} is only on this process's PATH, and an allowed command is looked for in the config's path`,
      `Add ${path.dirname(elsewhere)} to \`path\` in config.toml.`,
    );
  const where = program.includes('/') ? 'is not an executable file' : `is not in ${home.path.join(':')}`;
  throw new Problem(
    'program',
    `${quoted(name)} ${where}`,
    'Install it, make it executable, or add its directory to `path` in config.toml.',
  );
}

/** Throws unless the user has allowed the command. This is the only gate between the registry and a running program. */
export function authorise(home: Home, allowlist: Allowlist, words: readonly string[], cwd: string): void {
  if (!isAllowed(home, allowlist, words)) {
    const line = commandText([...words]);
    // Inside another command's quotes, a secret could no longer be recognised.
    const isShown = line.length < 200 && home.secrets.redact(String(maskedValue('command', line))) === line;
    const unread = allowlist.problems[0] ? ` (${allowlist.problems[0]})` : '';
    throw new Problem(
      'not_allowed',
      `${quoted(commandText([...words]))} is not on the allowlist${unread}`,
      `If you trust it, allow the command or its first words: ${commandText(['watchers', 'allow', isShown ? line : 'PROGRAM ARGUMENT'])}`,
    );
  }
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw blamingKey(
      'cwd',
      new Problem('cwd', `the directory ${cwd} does not exist`, 'Create it, or give another as cwd.'),
    );
  }
  requireOurs(cwd);
}
