// Errors and warnings name the command that helps. Where a screen does the same, a link to it stands in its place.
import type { Child } from 'hono/jsx';
import { own } from '../../core/values.js';
import { KEY_WORDS, OPTION_WORDS } from '../forms/words.js';
import { address, watcherAddress } from '../page.js';

/** A command after a colon or in backquotes, up to the end of its sentence. */
const COMMAND = /(?:(?<=: )|`)watchers ([a-z-]+)((?:'[^']*'|(?!\.(?: |$))[^`\n'])*)`?/g;

const SCREENS: Record<string, [label: string, href: string]> = {
  add: ['the Add page', 'add'],
  ack: ['Today', './'],
  inbox: ['Today', './'],
  ledger: ['the ledger', 'ledger'],
  list: ['the list of watchers', 'watchers?state=all'],
};
const ON_ITS_PAGE = ['cancel', 'check', 'confirm', 'diff', 'history', 'renew', 'show'];

function screenFor(command: string, words: string, watcher: string | undefined): Child {
  const [first = 'ID'] = words.trim().split(' ');
  const id = first === 'ID' ? watcher : first.replaceAll("'", '');
  const [label, href] = own(SCREENS, command) ?? [];
  if (label && first !== 'run') return <a href={href}>{label}</a>;
  if (command !== 'edit' && !ON_ITS_PAGE.includes(command))
    return <code>{`watchers ${command}${words}`}</code>;
  if (command !== 'edit')
    return id ? <a href={watcherAddress(id)}>the watcher's page</a> : "the watcher's page";
  const key = / --([a-z-]+)/.exec(words)?.[1]?.replaceAll('-', '_') ?? '';
  const [input] = own(KEY_WORDS, key) ?? own(OPTION_WORDS, key) ?? [];
  const place = `${input ? `“${input}” on ` : ''}${id ? 'the Edit page' : 'this form'}`;
  return id ? <a href={address('edit', { id, show: key })}>{place}</a> : place;
}

/** `watcher` is the one that the text calls ID. */
export function Advice({ text, watcher }: { text: string; watcher?: string | null }) {
  const pieces: Child[] = [];
  let end = 0;
  for (const { 0: whole, 1: command = '', 2: words = '', index } of text.matchAll(COMMAND)) {
    pieces.push(text.slice(end, index), screenFor(command, words, watcher ?? undefined));
    end = index + whole.length;
  }
  return <>{[...pieces, text.slice(end)]}</>;
}
