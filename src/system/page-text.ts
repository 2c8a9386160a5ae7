import { compile as compileSelector, selectAll } from 'css-select';
import { compile } from 'html-to-text';
import { DomUtils, parseDocument } from 'htmlparser2';

const each = (names: string, rule: object) => names.split(' ').map((selector) => ({ selector, ...rule }));

// The defaults decorate: they upper-case headings, append link targets and draw list markers and rules.
const toText = compile({
  wordwrap: false,
  limits: { maxDepth: 400 },
  selectors: [
    ...each('h1 h2 h3 h4 h5 h6 ul ol li blockquote table tr td th dt dd hr figcaption summary option', {
      format: 'block',
    }),
    ...each('a', { format: 'inline' }),
    ...each('img script style template noscript head title [hidden]', { format: 'skip' }),
    ...['[style*="display:none"]', '[style*="display: none"]'].map((selector) => ({
      selector,
      format: 'skip',
    })),
  ],
});

/** The text that a reader would see, a block to a line. Null if the selector matches nothing. */
export function visibleText(html: string, selector?: string): string | null {
  let part = html;
  if (selector !== undefined) {
    const elements = DomUtils.removeSubsets(
      selectAll(compileSelector(selector), parseDocument(html).children),
    );
    if (elements.length === 0) return null;
    // What the user picked is wanted even if it is a title or a script, which a whole page leaves out.
    part = elements.map((element) => `<div>${DomUtils.getInnerHTML(element)}</div>`).join('');
  }
  return toText(part)
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}
