import { parseDuration } from '../../core/duration.js';
import { withField } from '../../core/errors.js';

/** The `timeout` or the `every` of a wait, as it was typed. */
export function waitDuration(field: 'timeout' | 'every', typed: string | undefined): number | undefined {
  return typed === undefined ? undefined : withField(field, () => parseDuration(typed));
}
