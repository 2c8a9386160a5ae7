export type Attributes = Partial<Record<string, string>>;

export const setOf = (names: string) => new Set(names.split(' '));

/** The elements whose content a browser never draws, or draws only as a fallback. */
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

/** Whether the markup hides an element and everything inside it. */
export function isHidden(name: string, attributes: Attributes): boolean {
  if (name === 'template') return attributes.shadowrootmode === undefined;
  if (contentVisibilityOf(attributes) === 'hidden') return true;
  const display = displayOf(attributes);
  if (display !== undefined) return display === 'none';
  // `hidden="until-found"` counts as shown, like a closed `details`, because a reader can open it.
  if (attributes.hidden !== undefined) return attributes.hidden !== 'until-found';
  return name === 'dialog' ? attributes.open === undefined : attributes.popover !== undefined;
}

/**
 * Reads an element's CSS `visibility`, which children inherit and can override. Undefined means that the
 * parent's value applies.
 */
export function isVisible(attributes: Attributes): boolean | undefined {
  const visibility = visibilityOf(attributes);
  if (visibility === 'visible') return true;
  return visibility === 'hidden' || visibility === 'collapse' ? false : undefined;
}
