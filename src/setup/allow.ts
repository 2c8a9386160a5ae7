import path from 'node:path';
import { commandText, wordsOf, type Command } from '../core/command-line.js';
import { explain, Problem, UserError } from '../core/errors.js';
import { saving, type Home } from '../home/home.js';
import { isAllowed, locateProgram, readAllowlist, withAbsoluteProgram } from '../services/allowlist.js';
import { withStateLock } from '../store/lock.js';

/** Programs that run whatever their arguments tell them to. */
const RUNS_ANYTHING =
  /^((ba|da|z|k|c|tc|fi|a)?sh|busybox|env|sudo|doas|su|xargs|nohup|nice|setsid|timeout|time|watch|flock|stdbuf|ssh|find|make|[gm]?awk|sed|git|docker|npx|npm|uvx?|node(js)?|deno|bun|(python|perl|ruby|php|lua)[\d.]*|osascript|pwsh)$/;

function warningsAbout(home: Home, [program, ...args]: [string, ...string[]]): string[] {
  const warnings: string[] = [];
  if (RUNS_ANYTHING.test(path.basename(program)) && args.every((word) => word.startsWith('-'))) {
    warnings.push(
      `${path.basename(program)} can run anything, so this line lets any entry in the registry run anything. Allow a script or a longer prefix instead.`,
    );
  }
  try {
    locateProgram(home, program);
  } catch (error) {
    warnings.push(explain(error));
  }
  return warnings;
}

export async function allow(
  home: Home,
  prefix: Command,
): Promise<{ line: string; added: boolean; warnings: string[] }> {
  const words = withAbsoluteProgram(wordsOf(prefix), home.world.cwd());
  if (words.some((word) => /[\r\n]/.test(word)))
    throw new UserError('A prefix cannot hold a line break. Put the command in a script, and allow that.');
  const line = commandText(words);
  const added = await withStateLock(home, () => {
    try {
      const allowlist = readAllowlist(home);
      if (isAllowed(home, allowlist, words)) return false;
      const separator = /[^\n]$/.test(allowlist.text) ? '\n' : '';
      saving(home.files.allowlist, () =>
        home.world.disk.append(home.files.allowlist, `${separator}${line}\n`),
      );
      return true;
    } catch (error) {
      throw error instanceof Problem ? new UserError(explain(error)) : error;
    }
  });
  return { line, added, warnings: warningsAbout(home, words) };
}
