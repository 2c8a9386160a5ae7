import { admitPattern, matchingLine } from '../content/matching/lines.js';
import { formatDuration, parseDuration } from '../core/duration.js';
import { keyed, Problem } from '../core/errors.js';
import { field, required } from '../core/fields.js';
import { digest } from '../core/ids.js';
import { plain, quoted } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { locateProgram } from '../services/allowlist.js';
import { lastLineSuffix, runChild } from '../system/child.js';
import { defineKind } from './kind.js';

const fields = {
  // A semicolon would start another tmux command.
  session: required(field.text('The session, or session:window.pane', { pattern: '^[^;\\n]+$' })),
  match: field.pattern('Yes when the pane matches this regular expression'),
  unchanged_for: field.duration('Yes when the pane has not changed for this long'),
  socket: field.path("The server's socket, if not the default one"),
};

interface Memory {
  digest: string;
  since: Instant;
}

/** Scrollback is read too, so that a line which scrolled away between two checks still counts. */
const SCROLLBACK = '-2000';

export const tmux = defineKind<typeof fields, Memory>({
  summary: 'a tmux pane shows something, or has gone quiet',
  example: 'build --match "BUILD (OK|FAILED)" --then "Look at the result."',
  fields,
  facts: () => ({ reportsState: true }),
  title: ({ session, match, unchanged_for: quietFor }) =>
    `tmux ${session} ${[match && `shows ${match}`, quietFor && 'has gone quiet'].filter(Boolean).join(' and ')}`,
  whyInvalid: ({ match, unchanged_for: quietFor }) =>
    (match ?? quietFor) === undefined
      ? keyed`{match} is missing. Give it, {unchanged_for}, or both.`
      : undefined,
  admit: ({ match }) => admitPattern(match),
  verify: (_config, home) => locateProgram(home, 'tmux'),
  async check({ session, match, unchanged_for: quietFor, socket }, before, { home, signal, now }) {
    const redact = home.secrets.redactOutput;
    // Without "=", tmux would take "build" to mean "build-old".
    const target = `=${session.includes(':') ? session : `${session}:`}`;
    const server = socket ? ['-S', home.resolve(socket)] : [];
    const words = [
      locateProgram(home, 'tmux'),
      '-u',
      ...server,
      'capture-pane',
      '-p',
      '-J',
      '-S',
      SCROLLBACK,
      '-t',
      target,
    ];
    const { code, stdout, stderr } = await runChild(words, { env: home.childEnv(), signal });
    if (code !== 0) {
      throw new Problem(
        'missing',
        `tmux session ${quoted(session)} cannot be read${lastLineSuffix(stderr, redact)}`,
        'Check its name with `tmux ls`. If it has ended, cancel the watcher.',
      );
    }
    const text = plain(stdout.toString())
      .replace(/ +/g, (spaces, at: number, all: string) => (all[at + spaces.length] === '\n' ? '' : spaces))
      .trimEnd();
    const line = match === undefined ? undefined : await matchingLine(match, text, signal, redact);
    const matches = match === undefined || line !== undefined;
    const lastLine = lastLineSuffix(Buffer.from(text), redact);
    if (quietFor === undefined)
      return {
        yes: matches,
        seen: matches ? `${session} shows: ${line}` : `no match in ${session}${lastLine}`,
      };
    const current = digest(text);
    const since = before?.digest === current ? Math.min(before.since, now) : now;
    const quiet = `${session} has not changed for ${formatDuration(now - since)}`;
    return {
      yes: matches && now - since >= parseDuration(quietFor),
      seen:
        line === undefined
          ? `${quiet}${matches ? '' : ', and has no match'}${lastLine}`
          : `${quiet}, and shows: ${line}`,
      memory: { digest: current, since },
    };
  },
});
