// `setup` tries each new table before it saves anything, so a step that fails leaves the home as it was.
import path from 'node:path';
import { stringify } from 'smol-toml';
import { UserError } from '../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../core/limits.js';
import { isObject, withoutUndefined, type JsonObject } from '../core/values.js';
import { openHome, saving, type Home } from '../home/home.js';
import { withStateLock } from '../store/lock.js';
import { makePrivateDirectory } from '../system/disk.js';
import { readText } from '../system/read-text.js';
import { configTemplate } from './init.js';

export interface Proposal {
  section: 'channels' | 'mail';
  name: string;
  values: JsonObject;
  /** These keys are secrets, and go into private files. */
  secrets?: Record<string, string>;
}

/** The first of "phone", "phone2" and so on that is not taken. */
export function unusedName(wanted: string, taken: ReadonlyMap<string, unknown>): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}${number}`;
    if (!taken.has(name)) return name;
  }
}

const inline = (value: unknown): string =>
  isObject(value)
    ? `{ ${Object.entries(value)
        .map(([key, each]) => `${key} = ${inline(each)}`)
        .join(', ')} }`
    : stringify({ value })
        .replace(/^value = /, '')
        .trim();

/** A table is added as text at the end, which leaves every comment where it was. */
function configWith(home: Home, { section, name }: Proposal, values: JsonObject): string {
  const before = readText(home.files.config, MAX_SETTINGS_BYTES) ?? configTemplate(home);
  const lines = Object.entries(withoutUndefined(values)).map(([key, value]) => `${key} = ${inline(value)}\n`);
  return `${before.trimEnd()}\n\n[${section}.${name}]\n${lines.join('')}`;
}

/** The home as it would be with the proposal. */
export function trialHome(home: Home, proposal: Proposal): Home {
  const trial = openHome(
    home.world,
    home.directory,
    configWith(home, proposal, { ...proposal.values, ...proposal.secrets }),
  );
  if (trial.settings.problems.length > 0) throw new UserError(trial.settings.problems.join(' '));
  return trial;
}

export function saveProposal(home: Home, proposal: Proposal): Promise<void> {
  const { files, world } = home;
  return withStateLock(home, () =>
    saving(files.config, () => {
      const values = { ...proposal.values };
      for (const [key, secret] of Object.entries(proposal.secrets ?? {})) {
        const file = path.join(files.secrets, `${proposal.section}.${proposal.name}.${key}`);
        makePrivateDirectory(files.secrets);
        world.disk.replace(file, `${secret}\n`);
        values[key] = { file: path.relative(home.directory, file) };
      }
      world.disk.replace(files.config, configWith(home, proposal, values));
    }),
  );
}
