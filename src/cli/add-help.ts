import { own } from '../core/values.js';
import { REPLY } from '../kinds/mail/account.js';
import { kinds } from '../kinds/table.js';
import { examples } from './define.js';
import { kindHelp } from './kind-flags.js';
import { SHORT_FORMS } from './short-forms.js';

function overview(): string {
  const lines = Object.entries(kinds).map(([name, { summary }]) => `  ${name.padEnd(15)} ${summary}`);
  const shown = ['mail_search', 'file_exists', 'date_reached', 'http'].map(
    (name) => `add ${name} ${kinds[name]?.example}`,
  );
  return [
    '',
    'Kinds (for the flags of one: watchers add KIND --help):',
    ...lines,
    '',
    'Short forms:',
    ...SHORT_FORMS.map((form) => `  ${form}`),
    examples('add reply invoice 17 --by friday', ...shown),
  ].join('\n');
}

/** The help that follows the common flags in `add --help`, chosen by the word after `add`. */
export function addHelp(word: string): string {
  if (word === 'reply') return kindHelp(word, REPLY);
  if (word === 'run' || word === 'stream')
    return [
      `\n${word}: starts a command, and tells you ${word === 'run' ? 'when it ends' : 'of each line that it prints'}.`,
      `  ${'--cwd <path>'.padEnd(27)} Where it runs; default: here`,
      examples(`add ${word} --then "Look at it." -- sh -c "make && make test"`),
    ].join('\n');
  return own(kinds, word) ? kindHelp(word) : overview();
}
