import { Command, Option } from 'commander';
import { UserError } from '../core/errors.js';
import { groupBy, own, type JsonObject } from '../core/values.js';
import type { Kind } from '../kinds/kind.js';
import { kindNamed, kinds } from '../kinds/table.js';
import { flagFor, typedValues, valueFrom } from './field-flags.js';
import { flagOf } from './flag-name.js';

/** Finds which kind a command line is about. `words` holds the operands, and may also hold values of flags. */
export type KindFinder = (words: string[], flags: { home?: string; kind?: string }) => string | undefined;

/** The flags that set the kinds' config keys. They are added last, so that a command's own flags take precedence. */
export class KindFlags {
  readonly #flags = new Map<string, Option>();
  /** Keys whose flag is bare in one kind and takes a value in another. */
  readonly #ambiguous = new Map<string, Option>();

  constructor(
    readonly command: Command,
    findKind: KindFinder,
    readonly table: Record<string, Pick<Kind, 'fields'>> = kinds,
  ) {
    const taken = new Set(['help', ...command.options.map((option) => option.attributeName())]);
    const fields = Object.values(table).flatMap((kind) => Object.entries(kind.fields));
    for (const [key, uses] of groupBy(fields, ([name]) => name)) {
      const bare = uses.filter(([, { form }]) => form === 'flag').length;
      const option = flagFor(key, bare > 0 ? undefined : 'value').hideHelp();
      // Commander would throw on a duplicate flag, and so break every command. A test reports the collision instead.
      if (taken.has(option.attributeName())) continue;
      command.addOption(option);
      this.#flags.set(key, option);
      if (bare > 0 && bare < uses.length) this.#ambiguous.set(key, option);
    }
    command.parent?.hook('preSubcommand', (parent, chosen) => {
      if (chosen === command) this.#settleAmbiguous(parent.args.slice(1), findKind);
    });
  }

  /** The config keys that got no flag, because the command already has a flag of that name. */
  get collisions(): string[] {
    return Object.entries(this.table).flatMap(([name, { fields }]) =>
      Object.keys(fields).flatMap((key) => (this.#flags.has(key) ? [] : `${name}.${key}`)),
    );
  }

  /** Commander must know whether a flag takes a value before it parses, so a trial parse finds the kind first. */
  #settleAmbiguous(args: string[], findKind: KindFinder): void {
    const used = [...this.#ambiguous].filter(([, { long }]) =>
      args.some((arg) => arg.split('=')[0] === long),
    );
    if (used.length === 0) return;
    const trial = new Command().copyInheritedSettings(this.command);
    for (const { flags } of this.command.options) trial.addOption(new Option(flags));
    const { operands, unknown } = trial.parseOptions(args);
    const name = findKind([...operands, ...unknown], { ...this.command.parent?.opts(), ...trial.opts() });
    const fields = own(this.table, name ?? '')?.fields ?? {};
    for (const [key, option] of used) option.required = (own(fields, key)?.form ?? 'flag') !== 'flag';
  }

  /** The config that the flags set, for a watcher of this kind. */
  configFrom(flags: JsonObject, name: string): JsonObject {
    const config: JsonObject = {};
    for (const key of this.#flags.keys()) {
      if (!typedValues(flags, key)) continue;
      const { fields } = own(this.table, name) ?? kindNamed(name);
      const field = own(fields, key);
      if (!field)
        throw new UserError(
          name === 'job'
            ? `${flagOf(key)} is not a flag of a job. If it is the command's, put it after --.`
            : `${flagOf(key)} is not a flag of ${name}. Its flags are: ${Object.keys(fields).map(flagOf).join(', ')}.`,
        );
      config[key] = valueFrom(flags, key, field);
    }
    return config;
  }
}

export function kindHelp(
  name: string,
  kind: Pick<Kind, 'summary' | 'fields' | 'example'> = kindNamed(name),
): string {
  const { summary, fields, example } = kind;
  const keys = Object.entries(fields).map(([key, { form, schema }], index) => {
    const choices = Array.isArray(schema.enum) ? ` (${schema.enum.join(', ')})` : '';
    return `  ${(index === 0 ? `<${key}>` : flagOf(key) + (form === 'flag' ? '' : ` <${form}>`)).padEnd(27)} ${schema.description}${choices}`;
  });
  return [
    `\n${name}: yes when ${summary}.`,
    ...keys,
    ...(example ? ['', 'Example:', `  watchers add ${name} ${example}`] : []),
  ].join('\n');
}
