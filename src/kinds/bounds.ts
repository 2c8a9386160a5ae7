import { keyed, type Wording } from '../core/errors.js';
import { field, type Values } from '../core/fields.js';

export const boundFields = {
  below: field.number('Yes when its one number is less'),
  above: field.number('Yes when its one number is more'),
};
export type Bounds = Values<typeof boundFields>;

export const hasBounds = ({ below, above }: Bounds) => (below ?? above) !== undefined;

/** Describes the bounds, as in "below 5 or above 30". */
export function boundsText({ below, above }: Bounds): string {
  return [below !== undefined && `below ${below}`, above !== undefined && `above ${above}`]
    .filter(Boolean)
    .join(' or ');
}

/**
 * Says why a config's bounds are invalid, if they are. `conflictingKeys` are the keys that cannot be used
 * with bounds.
 */
export function whyBoundsInvalid(
  config: Bounds & Record<string, unknown>,
  ...conflictingKeys: string[]
): Wording | undefined {
  const { below = -Infinity, above = Infinity } = config;
  if (below > above)
    return keyed`every number is ${boundsText(config)}. Together they mean outside a range, so make {below} the smaller.`;
  const conflict = hasBounds(config) && conflictingKeys.find((key) => config[key]);
  return conflict
    ? keyed`${{ key: config.below === undefined ? 'above' : 'below' }} and ${{ key: conflict }} cannot be used together. Keep one.`
    : undefined;
}
