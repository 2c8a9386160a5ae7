// These scripts run in the page. They are strings, so that the bundler cannot rename or wrap anything in them.
import { MAX_RESPONSE_BYTES } from '../../core/limits.js';

export interface PageState {
  /** The visible text of what the selector picks, or of the whole page. */
  text: string;
  /** The visible text of the whole page. It is empty unless words are awaited. */
  whole: string;
  hasSelector: boolean;
  hasMarkup: boolean;
  isLoaded: boolean;
}

export const pageStateScript = (asked: {
  selector?: string;
  attribute?: string;
  markup?: string;
  words?: string;
}) => `(({ selector, attribute, markup, words }) => {
  let picked = [];
  try {
    if (selector) picked = [...document.querySelectorAll(selector)];
  } catch {
    // We support selectors that a browser rejects, so such a selector is applied later, to the snapshot.
    picked = [document.body];
  }
  const whole = (document.body?.innerText ?? '').slice(0, ${MAX_RESPONSE_BYTES});
  const textOf = (each) => (attribute && each.hasAttribute(attribute) ? each.getAttribute(attribute) || attribute : each.innerText || each.textContent);
  const text = picked.length > 0 ? picked.map(textOf).join(' ') : whole;
  return {
    text: text.slice(0, ${MAX_RESPONSE_BYTES}).trim(),
    whole: words ? whole : '',
    hasSelector: picked.length > 0,
    hasMarkup: Boolean(markup) && new RegExp(markup).test(document.documentElement.outerHTML),
    isLoaded: document.readyState === 'complete',
  };
})(${JSON.stringify(asked)})`;

export interface Snapshot {
  source: string;
  type: string;
}

/**
 * A script that returns the page's current markup. It marks what style sheets hide as hidden, and includes
 * open shadow roots.
 */
export const SNAPSHOT_SCRIPT = `(() => {
  const limited = (source, type) => ({ source: source.slice(0, ${MAX_RESPONSE_BYTES + 1}), type });
  if (!/html/.test(document.contentType))
    return limited((document.querySelector('body > pre') ?? document.documentElement).textContent, 'text/plain');
  const inert = document.implementation.createHTMLDocument();
  const copyOf = (node) => {
    if (node.localName === 'noscript') return '';
    const copy = inert.importNode(node, false);
    if (node.nodeType !== Node.ELEMENT_NODE) return copy;
    if (!/^(head|title|script|style|template|meta|link)$/.test(node.localName)) {
      const { display, visibility } = getComputedStyle(node);
      const around = node.parentElement ? getComputedStyle(node.parentElement).visibility : 'visible';
      if (display === 'none') copy.setAttribute('style', 'display:none');
      else if (visibility !== around) copy.setAttribute('style', 'visibility:' + visibility);
    }
    const slotted = node.assignedNodes?.() ?? [];
    for (const child of slotted.length > 0 ? slotted : (node.shadowRoot ?? node).childNodes) copy.append(copyOf(child));
    return copy;
  };
  return limited('<!doctype html>' + copyOf(document.documentElement).outerHTML, 'text/html');
})()`;
