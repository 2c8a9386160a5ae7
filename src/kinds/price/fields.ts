import { field, type Values } from '../../core/fields.js';
import { labelField, renderField, urlField } from '../http/address.js';

export const fields = {
  url: urlField,
  below: field.number('Yes when it costs less', { exclusiveMinimum: 0 }),
  drops: field.flag('Yes when it gets cheaper'),
  in_stock: field.flag('Yes when it is in stock'),
  pick: {
    ...field.text('The price that the page shows now; its place is stored as selector', { maxLength: 1024 }),
    excludes: 'selector',
  },
  selector: field.text("Where the price is; it counts before the page's product data", { maxLength: 1024 }),
  label: labelField,
  render: renderField,
};
export type Config = Values<typeof fields>;
