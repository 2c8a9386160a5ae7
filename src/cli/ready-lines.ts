import { commandText } from '../core/command-line.js';
import { Ambiguity, UserError } from '../core/errors.js';
import { masked } from '../core/secrets/inline.js';
import { flagOf } from './flag-name.js';

/** Rewords an ambiguous `--pick` as the typed command line, once for each place. Other errors are returned as they are. */
export function withReadyLines(error: unknown, args: readonly string[]): unknown {
  if (!(error instanceof Ambiguity) || error.field !== 'config.pick') return error;
  const others = args.filter(
    (arg, index) => !/^--(pick|near)(=|$)/.test(arg) && !/^--(pick|near)$/.test(args[index - 1] ?? ''),
  );
  const lines = error.choices.flatMap(({ about, config }) => {
    const flags = Object.entries(config).flatMap(([key, value]) =>
      value === true ? [flagOf(key)] : [flagOf(key), String(value)],
    );
    return [`${about}:`, `  ${masked(commandText(['watchers', ...others, ...flags]))}`];
  });
  return new UserError([error.question, ...lines].join('\n'));
}
