import { field, type Values } from '../../core/fields.js';
import { urlField } from '../http/address.js';

export const fields = { url: urlField, match: field.pattern('Its title or summary must match') };
export type Config = Values<typeof fields>;
