/** All that bear on a page's text. */
export const READ_ATTRIBUTES = [
  'style',
  'hidden',
  'open',
  'popover',
  'shadowrootmode',
  'type',
  'value',
] as const;
export type Attributes = Partial<Record<(typeof READ_ATTRIBUTES)[number], string>>;

export const setOf = (names: string) => new Set(names.split(' '));

/** What a browser never draws, or draws only where it lacks a feature. */
const UNDRAWN = setOf(
  'script style noscript title datalist rp noembed noframes iframe video audio canvas desc metadata',
);

export const isUndrawn = (name: string) => UNDRAWN.has(name);

/** The last value that a `style` attribute gives a property. */
function styleOf(property: string): (attributes: Attributes) => string | undefined {
  const declaration = new RegExp(`(?:^|;)\\s*${property}\\s*:\\s*([\\w-]+)(\\s*!\\s*important)?`, 'gi');
  const mention = new RegExp(property, 'i');
  return ({ style }) => {
    if (style === undefined || !mention.test(style)) return undefined;
    const all = [...style.matchAll(declaration)];
    return (all.findLast((each) => each[2]) ?? all.at(-1))?.[1]?.toLowerCase();
  };
}

export const displayOf = styleOf('display');
const visibilityOf = styleOf('visibility');
const contentVisibilityOf = styleOf('content-visibility');

/** The markup hides this element with all that is in it. */
export function isHidden(name: string, attributes: Attributes): boolean {
  if (name === 'template') return attributes.shadowrootmode === undefined;
  if (contentVisibilityOf(attributes) === 'hidden') return true;
  const display = displayOf(attributes);
  if (display !== undefined) return display === 'none';
  // As with a closed `details`, a reader can open what is hidden until found.
  if (attributes.hidden !== undefined) return attributes.hidden !== 'until-found';
  return name === 'dialog' ? attributes.open === undefined : attributes.popover !== undefined;
}

/** Unlike being hidden, this is inherited and can be undone further in. Undefined leaves it as the parent has it. */
export function isVisible(attributes: Attributes): boolean | undefined {
  const visibility = visibilityOf(attributes);
  if (visibility === 'visible') return true;
  return visibility === 'hidden' || visibility === 'collapse' ? false : undefined;
}
