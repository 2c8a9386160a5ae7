import { field, type Field, type Values } from '../../core/fields.js';
import { labelField, renderField, urlField } from '../http/address.js';
import { pickFields } from '../pick-fields.js';

const leastFall: Field<string | number> = {
  form: 'text',
  schema: {
    description: 'With drops: leave out a fall of less than this, such as 10% or 5',
    type: ['string', 'number'],
  },
};

export const fields = {
  url: urlField,
  below: field.number('Yes when it costs less', { exclusiveMinimum: 0 }),
  drops: field.flag('Yes when it gets cheaper'),
  at_least: leastFall,
  in_stock: field.flag('Yes when it is in stock'),
  ...pickFields,
  selector: field.text("Where the price is; it counts before the page's product data", { maxLength: 1024 }),
  label: labelField,
  render: renderField,
};
export type Config = Values<typeof fields>;

/** How far a price must fall from `base`, or NaN if `at_least` cannot be read. */
export function leastFallFrom(base: number, { at_least: least = 0 }: Config): number {
  const [, amount, percent] = /^(\d+(?:[.,]\d\d?)?) ?(%)?$/.exec(String(least).trim()) ?? [];
  return Number(amount?.replace(',', '.')) * (percent ? base / 100 : 1);
}
