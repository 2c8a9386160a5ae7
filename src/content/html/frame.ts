import { setOf, type Attributes } from './visibility.js';

// A page's frame is its navigation, its footer and its dialogs, which change without the page's content changing.

const ROLE = /^(navigation|menu|menubar|contentinfo|dialog|alertdialog)$/;
const PREFIX = '(?:(?:site|page|global|main|primary|top|side|mobile|header)[-_]?)?';
/** "menu" alone is missing here, because a restaurant's menu has that name too. */
const NAVIGATION = new RegExp(`^${PREFIX}(?:nav(?:bar|igation)?|breadcrumbs?)$|^nav[-_]?menu$`, 'i');
const FOOTER = new RegExp(`^${PREFIX}footer$`, 'i');
const DIALOG = /^(?:modal|popup|(?:cookies?|consent|gdpr)[-_]?(?:banner|bar|consent|dialog|modal|popup))$/i;
const SECTIONS = setOf('main article section aside li blockquote figure');

/** Whether an element shows that the elements around it hold the page's content, whatever they are called. */
export const isContent = (name: string, { role }: Attributes) =>
  name === 'main' || name === 'article' || name === 'h1' || role === 'main';

/** Whether a footer inside this element is the element's own, and not the page's. */
export const hasOwnFooter = (name: string, { role, class: names = '' }: Attributes) =>
  SECTIONS.has(name) || role === 'main' || /(^|\s)(card|product|item|post|event)(\s|$)/.test(names);

export function isFrame(name: string, attributes: Attributes, isInSection: boolean): boolean {
  if (name === 'nav' || name === 'dialog' || ROLE.test(attributes.role ?? '')) return true;
  const names = [name, ...`${attributes.id ?? ''} ${attributes.class ?? ''}`.split(/\s+/)];
  return names.some(
    (each) => NAVIGATION.test(each) || DIALOG.test(each) || (!isInSection && FOOTER.test(each)),
  );
}
