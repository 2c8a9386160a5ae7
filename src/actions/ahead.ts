import type { AlarmChange } from '../engine/ahead/hand-over.js';
import { State } from '../engine/registry/state.js';
import { aheadChannels } from '../store/ahead.js';

/** Brings up to date what servers deliver while this machine is off, and says so if that fails. */
export async function updateAhead(state: State, alarm: AlarmChange): Promise<void> {
  if (aheadChannels(state.home).length === 0) return;
  const { handOver } = await import('../engine/ahead/hand-over.js');
  const whole = new State({ ...state.home, project: undefined });
  for (const failure of await handOver(whole, alarm)) state.home.world.remark(`Warning: ${failure}`);
}
