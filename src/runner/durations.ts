import { parseDuration } from '../core/duration.js';
import { withField } from '../core/errors.js';

/** Parses the `timeout` or the `every` that was typed for a wait. */
export function waitDuration(field: 'timeout' | 'every', typed: string | undefined): number | undefined {
  return typed === undefined ? undefined : withField(field, () => parseDuration(typed));
}
