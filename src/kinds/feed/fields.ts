import { field, type Values } from '../../core/fields.js';
import { urlField } from '../http/address.js';

export const fields = {
  url: urlField,
  match: field.pattern("A regular expression that an item's title or summary must match"),
};
export type Config = Values<typeof fields>;
