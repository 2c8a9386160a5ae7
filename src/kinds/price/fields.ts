import { field, type Values } from '../../core/fields.js';
import { renderField, urlField } from '../http/address.js';

export const fields = {
  url: urlField,
  below: field.number('Yes when it costs less', { exclusiveMinimum: 0 }),
  drops: field.flag('Yes when it gets cheaper'),
  in_stock: field.flag('Yes when it is in stock'),
  selector: field.text('Where the price is, if the page has no product data', { maxLength: 1024 }),
  render: renderField,
};
export type Config = Values<typeof fields>;
