// tinyglobby matches with JavaScript's regular expressions, which backtrack. So the intricate names in a pattern
// are widened for tinyglobby, and what it finds is narrowed again in linear time.
import path from 'node:path';
import { Problem } from '../../core/errors.js';

/** The most wildcards and groups that tinyglobby gets together. A name of 255 bytes then takes milliseconds. */
const MOST_CHOICES = 3;
const TOKEN = /\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]|\{\w\.\.\w\}|[@?*+!]\(|[^]/gu;
const OPENING = /^[@?*+!]?\($|^\{$/;

const tokensOf = (name: string): string[] => name.replace(/(?<!\\)\*\*+(?!\()/g, '*').match(TOKEN) ?? [];

function choicesIn(name: string): number {
  const tokens = tokensOf(name);
  if (tokens.includes('*(') || tokens.includes('+(')) return Infinity;
  return tokens.filter((token) => token === '*' || OPENING.test(token)).length;
}

/** Translates the pattern of one name for RE2. Gives undefined for a negation, or a group that does not end in the name. */
function sourceOf(name: string): string | undefined {
  const open: string[] = [];
  const pieces = tokensOf(name).map((token) => {
    const group = open.at(-1);
    if (OPENING.test(token)) return open.push(token) && (token === '!(' ? undefined : '(?:');
    if (group && token === (group === '{' ? ',' : '|')) return '|';
    if (group && token === (group === '{' ? '}' : ')')) return `)${open.pop()?.replace(/[@({]/g, '')}`;
    if (token === '*' || token === '?') return token === '*' ? '[^/]*' : '[^/]';
    if (/^\{./.test(token)) return `[${token[1]}-${token[4]}]`;
    const literal = `\\Q${token.replace(/^\\(?=.)/, '')}\\E`;
    return /^\[./.test(token)
      ? `(?:${literal}|${token.replace(/^\[[!^](.*?)(-?)\]$/, '[^$1/$2]')})`
      : literal;
  });
  return open.length > 0 || pieces.includes(undefined) ? undefined : pieces.join('');
}

/** Gives a pattern that is safe for tinyglobby, and the test that its matches must pass too. */
export async function simplified(
  pattern: string,
  { ignoreCase }: { ignoreCase: boolean },
): Promise<{ wider: string; fits: (file: string) => boolean }> {
  const names = path.normalize(pattern).replace(/\/$/, '').split('/');
  // A name with one wildcard can fit in only one way, and so adds no backtracking.
  const isIntricate = (name: string) => choicesIn(name) > 1;
  const choices = names.filter(isIntricate).reduce((sum, name) => sum + choicesIn(name), 0);
  const depths = names.filter((name, index) => name === '**' && names[index - 1] !== '**').length;
  if (choices <= MOST_CHOICES && depths <= MOST_CHOICES) return { wider: pattern, fits: () => true };

  const sources = names.map((name) => {
    if (name === '**') return '(?:[^/]*/)*';
    const source = isIntricate(name) || /\{[^}]*$/.test(name) ? sourceOf(name) : '[^/]*';
    if (source !== undefined && depths <= MOST_CHOICES) return `${source}/`;
    throw new Problem(
      'pattern',
      `${pattern} is too intricate to be matched quickly`,
      'Use at most three **, or do without !(…) and a / in braces: watchers edit ID --glob PATTERN',
    );
  });
  const { RE2JS } = await import('re2js');
  const regex = RE2JS.compile(sources.join(''), ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  // A wildcard leaves out hidden files, unless the name itself may start with a dot.
  const widened = (name: string) =>
    /^(?:[@?*+]?[({](?:[^)}]*[,|])?)?(?:\\?\.|\[)/.test(name) ? '{.*,*}' : '*';
  return {
    wider: names.map((name) => (isIntricate(name) ? widened(name) : name)).join('/'),
    fits: (file) => regex.matches(file.replace(/\/?$/, '/')),
  };
}
