import type { Channel, Sent } from '../../channels/channel.js';
import { DamagedState } from '../../core/errors.js';
import { State } from '../registry/state.js';

/** The built-in ledger as a channel. A note carries its event's id, so a repeated send leaves only one note. */
export const ledgerNotes: Channel = {
  fields: {},
  open: (_config, home) => ({
    send: ({
      message: {
        id,
        at,
        type,
        watchers: [watcher],
      },
    }) =>
      new State(home)
        .transact(({ loops }): Sent => {
          const loop = loops.find((each) => each.id === watcher?.linked_loop);
          if (!loop || !watcher) return { error: 'there is no such loop' };
          const { title, outcome, seen } = watcher;
          const text = `${title} ${type === 'expired' ? 'expired' : 'fired'}: ${outcome ? `${outcome}; ` : ''}${seen}`;
          if (!loop.notes.some((note) => note.event === id))
            loop.notes.push({ at, text, event: id, watcher: watcher.id });
          return 'taken';
        })
        .catch((error: unknown) => {
          if (error instanceof DamagedState) return { error: error.message, wide: true };
          throw error;
        }),
  }),
};
