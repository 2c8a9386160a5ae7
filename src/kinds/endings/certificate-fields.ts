import { field, required, type Values } from '../../core/fields.js';

export const fields = {
  address: required(field.text('host, or host:port')),
  lead_days: field.integer('Days before its end; default 14, or a quarter of its life if that is less', {
    maximum: 3660,
  }),
  starttls: field.choice('Ask for TLS in this protocol first; default: by the port', [
    'smtp',
    'imap',
    'pop3',
  ]),
  ca_file: field.path('A private authority to trust'),
};
export type Config = Values<typeof fields>;
