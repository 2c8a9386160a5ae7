import type { Command } from 'commander';
import type { Form } from '../core/fields.js';
import { OPTIONS } from '../core/options.js';
import type { WatcherChanges } from '../core/requests.js';
import type { JsonObject } from '../core/values.js';
import { flagFor, valueFrom } from './field-flags.js';
import { flagOf } from './flag-name.js';

export interface WatcherFlags extends JsonObject {
  timezone?: string;
  check: boolean;
}

const PLACEHOLDERS: Partial<Record<Form, string>> = { time: 'when', integer: 'n' };

/** The flags that `add` and `edit` have for a watcher of any kind. */
export function withWatcherFlags(command: Command): Command {
  for (const { name, form, schema, alias, help, placeholder } of OPTIONS) {
    const value = form === 'flag' ? undefined : (placeholder ?? PLACEHOLDERS[form] ?? form);
    command.addOption(
      flagFor(alias ?? name, value, help ?? schema.description.replace(/^./, (first) => first.toLowerCase())),
    );
    if (alias) command.addOption(flagFor(name, value, `the same as ${flagOf(alias)}`));
  }
  return command
    .option('--timezone <zone>', 'the zone of the times typed here')
    .option('--no-check', 'skip the first look');
}

export function changesFrom(flags: WatcherFlags): WatcherChanges {
  const changes: JsonObject = { timezone: flags.timezone, check: flags.check };
  for (const option of OPTIONS) {
    const { name, alias = name } = option;
    changes[name] = valueFrom(flags, name, option) ?? valueFrom(flags, alias, option);
  }
  return changes;
}
