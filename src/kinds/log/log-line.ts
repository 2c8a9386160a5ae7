import { admitPattern } from '../../content/matching/lines.js';
import { codeOf } from '../../core/errors.js';
import { field, required } from '../../core/fields.js';
import { textOr } from '../../core/watcher.js';
import { nameOf, unreadable, watchedPaths } from '../files/find-files.js';
import { defineKind, exactlyOne, type Answer } from '../kind.js';
import type { LogMemory } from './check-log.js';
import type { Cursors } from './check-logs.js';
import { refuseOwnSecrets } from './own-secrets.js';
import { unreadAtExpiry } from './unread-at-expiry.js';

const fields = {
  path: field.path('The log file'),
  glob: { ...field.glob('A pattern such as "app-*.log", instead of path'), excludes: 'path' },
  match: required(field.pattern('A regular expression that a line must match')),
};

export const logLine = defineKind<typeof fields, LogMemory | Cursors>({
  summary: 'a new line in a log matches',
  example: '/var/log/import.log --match "imported \\d+ rows" --then "Check the totals."',
  fields,
  title: (config) => `${config.match} in ${nameOf(config)}`,
  facts: (config) => ({
    reportsArrivals: true,
    hasDoubts: true,
    needsBaseline: true,
    cursorIn: JSON.stringify([config.path, config.glob]),
    lane: { name: 'log_line', width: 4 },
    quietTitle: `No more ${textOr(config.match, '')} in ${nameOf(config)}`,
  }),
  whyInvalid: (config) => exactlyOne(config, 'path', 'glob'),
  paths: watchedPaths,
  atExpiry: ({ path }, memory, home) => memory && unreadAtExpiry(path, memory, home),
  async admit({ path, match }, { home }) {
    if (path !== undefined) refuseOwnSecrets(home.resolve(path), home);
    await admitPattern(match);
  },
  async check({ path = '', glob, match }, memory, context) {
    const look = async (): Promise<Answer<LogMemory | Cursors>> =>
      glob === undefined
        ? (await import('./check-log.js')).checkLog(path, match, memory as LogMemory | undefined, context)
        : (await import('./check-logs.js')).checkLogs(glob, match, memory as Cursors | undefined, context);
    const { unlessRotated } = await import('./bytes.js');
    try {
      for (;;) {
        const answer = await unlessRotated(look());
        if (answer) return answer;
        context.signal.throwIfAborted();
      }
    } catch (error) {
      throw codeOf(error) ? unreadable(error) : error;
    }
  },
});
