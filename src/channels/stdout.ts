import { messageOf } from '../core/errors.js';
import { defineChannel, type Sent } from './channel.js';

export const stdout = defineChannel({
  isForPrograms: true,
  fields: {},
  open: (_config, { world }) => ({
    send: ({ message }) =>
      world.print(`${message.text}\n`).then(
        (): Sent => 'taken',
        (error: unknown): Sent => ({
          error: `standard output cannot be written: ${messageOf(error)}`,
          wide: true,
        }),
      ),
  }),
});
