import { type Field, field, required, type Values } from '../../core/fields.js';
import { serverFields } from '../../home/config-fields.js';

// This pattern matches one address, with or without a name. Line breaks are refused, because they could inject a
// header.
const ADDRESS = '^(?:[^<>\\r\\n]*<[^\\s<>@,;]+@[^\\s<>@,;]+>|[^\\s<>@,;]+@[^\\s<>@,;]+)$';

const recipients: Field<string | string[]> = {
  form: 'names',
  schema: {
    description: 'The recipients',
    type: ['array', 'string'],
    pattern: ADDRESS,
    minItems: 1,
    items: { type: 'string', pattern: ADDRESS },
  },
};

export const fields = {
  ...serverFields,
  user: field.text('The login name; none for a relay that needs none'),
  from: required(field.text('The sender', { pattern: ADDRESS })),
  to: required(recipients),
  replies: field.text('The [mail.NAME] account in which replies to its messages are read'),
  ehlo_name: field.text("The name to greet the server with; default: this machine's", { pattern: '^\\S+$' }),
};
export type Config = Values<typeof fields>;

export function bareAddress(address: string): string {
  return /<(.*)>$/.exec(address)?.[1] ?? address;
}
