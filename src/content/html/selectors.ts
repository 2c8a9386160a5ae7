// This file makes a selector for an element, which must still fit once the element's words have changed.
import { selectAll } from 'css-select';
import { folded } from '../../core/text.js';
import { textOf, wordsBefore } from './page-part.js';
import { lineageOf, type Element, type Node } from './tree.js';

/** The config keys that name one place of a page. */
export interface Address {
  selector: string;
  label?: string;
}

const STATE =
  /^(sold|soldout|out|outofstock|oos|in|instock|no|not|(un)?available|(dis|en)abled|(in)?active|open|closed|full|low|empty|success|danger|error|warning|red|green|orange|gr[ae]y|selected|is|has|on|off|yes|true|false|sale|reduced|discount(ed)?|special|deal\w*|ausverkauft|verfuegbar|hidden|visible|loaded)$/;
/** These words name the thing as often as its state. */
const SUBJECT = /^(stock|price|status|availability)$/;
const GENERATED =
  /^(css|sc|jsx|svelte)-|^_|[a-z]\d{3}|\d[a-z]+\d|[a-z]\d[a-z]|\d{5}|^(col|[mp][trblxy]?|text|font|w|h)-/i;
const ATTRIBUTES = ['itemprop', 'data-testid', 'data-test', 'data-qa', 'data-hook', 'name'];
const MOST_ANCHORS = 8;

const wordsIn = (text: string): string[] =>
  folded(text.replace(/([a-z])([A-Z])/g, '$1 $2')).match(/[\p{L}\d]+/gu) ?? [];

/** Lists the simple selectors that fit an element, and that neither name a state nor repeat the words. */
function hooksOf({ attribs }: Element, words: string): string[] {
  const repeated = wordsIn(words).filter((word) => word.length > 2 && !SUBJECT.test(word));
  const lasts = (name = '') =>
    /^[a-z][\w-]*$/i.test(name) &&
    !GENERATED.test(name) &&
    !wordsIn(name).some(
      (part) => STATE.test(part) || repeated.includes(part) || part === wordsIn(words).join(''),
    );
  return [
    ...(lasts(attribs.id) ? [`#${attribs.id}`] : []),
    ...ATTRIBUTES.filter((name) => lasts(attribs[name])).map((name) => `[${name}=${attribs[name]}]`),
    ...(attribs.class ?? '')
      .split(/\s+/)
      .filter(lasts)
      .map((name) => `.${name}`),
  ];
}

function stepTo(element: Element): string {
  const siblings = element.parent?.children.filter((node) => 'attribs' in node) ?? [];
  return `:nth-child(${siblings.indexOf(element) + 1})`;
}

/**
 * Makes a selector for one of `candidates`, which are elements inside each other with the same text, the preferred
 * one first.
 */
export function addressOf(candidates: [Element, ...Element[]], tree: Node[], words: string): Address {
  const select = (selector: string) => selectAll<Node, Element>(selector, tree);
  // Hidden twins may fit too, since a page often holds its other state ready in one.
  const picksOnly = (selector: string) =>
    select(selector).every((each) => candidates.includes(each) || textOf([each]).text === '');
  const outer = lineageOf(candidates[0]).filter((element) => !candidates.includes(element));
  const own = candidates.flatMap((element) => hooksOf(element, words));
  const anchors = outer.flatMap((element) => hooksOf(element, words).slice(0, 3)).slice(0, MOST_ANCHORS);
  // A class alone would also fit the card of a related product that comes later, so a class is tied to its parent.
  const [parent] = outer;
  const parents = parent ? [...hooksOf(parent, words).slice(0, 2), parent.name] : [];
  const joint = candidates.length === 1 ? ' > ' : ' ';
  const tied = own.slice(0, 4).flatMap((hook) => parents.map((each) => each + joint + hook));
  const within = anchors.flatMap((anchor) => own.slice(0, 4).map((hook) => `${anchor} ${hook}`));
  const ids = own.filter((hook) => hook.startsWith('#'));
  const named = [
    ...ids,
    ...tied.filter((each) => joint === ' > ' || /^[#.[]/.test(each)),
    ...within,
    ...own,
  ].find(picksOnly);
  if (named) return { selector: named };

  const element = candidates.find(({ parent }) => !candidates.includes(parent as Element)) ?? candidates[0];
  let path = stepTo(element);
  for (const ancestor of outer) {
    const anchor = [...hooksOf(ancestor, words), ancestor.name].find(
      (hook) => /^[#.[]|^(main|body|html)$/.test(hook) && select(hook).length === 1,
    );
    if (anchor) return { selector: `${anchor} > ${path}`, label: wordsBefore(element) };
    path = `${stepTo(ancestor)} > ${path}`;
  }
  return { selector: `:root${path}`, label: wordsBefore(element) };
}
