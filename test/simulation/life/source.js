import { Problem } from '../../../src/core/errors.js';
import { kinds } from '../../../src/kinds/table.js';

/** One thing in the world: a state that is on, off or doubtful, or a place where things and lookalikes arrive. */
export class Source {
  state = 'off';
  isBroken = false;
  /** Each is `{ name, isReal, at }`. For a state, they are the doubts that it has raised. */
  items = [];

  constructor(name, isState) {
    Object.assign(this, { name, isState, address: `${name}.invalid:1` });
  }

  /** Something arrives, or the state turns. Returns whether that is the awaited thing. */
  happen(isReal, at) {
    if (!isReal || !this.isState)
      this.items.push({ name: `<${this.name}.${this.items.length}>`, isReal, at });
    if (!this.isState) return isReal;
    this.state = isReal ? (this.state === 'on' ? 'off' : 'on') : 'doubtful';
    return this.state === 'on';
  }

  /** Like a mailbox, it is read from a cursor, and with none from the time of arming. */
  answer(memory, armedAt) {
    const asMaybe = ({ name }) => ({ key: name, seen: name, why: 'it only looks like it' });
    if (this.isState) {
      const maybes = this.state === 'doubtful' ? [{ ...asMaybe(this.items.at(-1)), fix: 'Look.' }] : [];
      return { yes: this.state === 'on', seen: `it is ${this.state}`, maybes };
    }
    const unread = memory ? this.items.slice(memory.read) : this.items.filter(({ at }) => at > armedAt);
    const names = unread.filter(({ isReal }) => isReal).map(({ name }) => name);
    return {
      yes: names.length > 0,
      fresh: names.length > 0,
      seen: names.join(' ') || 'nothing new',
      memory: { read: this.items.length },
      maybes: unread.filter(({ isReal }) => !isReal).map(asMaybe),
    };
  }
}

/** A kind needs a compiled schema, so this one lends its name and its one key to the sources. Nothing is dialled. */
export const KIND = 'port_open';

/** Makes the kind ask the world's sources, and returns what puts it back. */
export function lendKind() {
  const kind = kinds[KIND];
  const { check, facts } = kind;
  Object.assign(kind, {
    facts: ({ address }) => ({ isImmediate: true, reportsState: address.startsWith('state') }),
    check({ address }, memory, { home: { world }, armedAt }) {
      const source = world.reach(address);
      if (!source || source.isBroken) throw new Problem('network', 'no answer came', 'Wait.');
      return source.answer(memory, armedAt);
    },
  });
  return () => Object.assign(kind, { check, facts });
}
