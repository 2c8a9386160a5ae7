import { field } from '../../core/fields.js';
import type { JsonObject } from '../../core/values.js';
import { logs } from '../../views/logs.js';
import { type Cli, examples } from '../define.js';
import { flagFor, valueFrom } from '../field-flags.js';

export function defineLogs(cli: Cli): void {
  const tail = field.integer('only the last lines');
  const command = cli
    .projectCommand('logs <id>', "a job's output so far")
    .addOption(flagFor('tail', 'n', tail.schema.description))
    .addHelpText('after', examples('logs w-7c1ea --tail 50'));
  cli.handle<JsonObject>(command, async (terminal, [id = ''], flags) => {
    const output = logs(terminal.home, id, { tail: valueFrom(flags, 'tail', tail) as number | undefined });
    if (output.start_dropped && output.first_line === 1)
      terminal.remark('It printed more than 1 MiB, so the start of its output is gone.');
    await terminal.show(output, () => output.lines);
  });
}
