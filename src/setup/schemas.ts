import { channels } from '../channels/table.js';
import { objectSchema } from '../core/fields.js';
import { kinds } from '../kinds/table.js';
import { channelFields } from '../home/config-fields.js';
import { ledgerSchema, sectionSchemas, watcherSchema } from '../home/schemas.js';
import { applySchema, optionFields } from '../definitions/schema.js';

const inFolder = <T>(folder: string, table: Record<string, T>, toSchema: (item: T) => object) =>
  Object.fromEntries(Object.entries(table).map(([name, item]) => [`${folder}/${name}`, toSchema(item)]));

/** Every file of `schemas/`, by name. The build writes them, and compiles the validators from them. */
export const schemas: Record<string, object> = {
  watcher: watcherSchema,
  ledger: ledgerSchema,
  apply: applySchema(),
  options: { title: "A watcher's options, as they are typed", ...objectSchema(optionFields) },
  ...inFolder('kinds', kinds, ({ summary, fields }) => ({
    title: `Yes when ${summary}`,
    ...objectSchema(fields),
  })),
  ...inFolder('channels', channels, ({ fields }) => objectSchema({ ...channelFields, ...fields })),
  ...inFolder('config', sectionSchemas, (schema) => schema),
};
