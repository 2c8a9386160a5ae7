import { UserError } from '../core/errors.js';
import { randomId } from '../core/ids.js';
import { testLetter } from '../core/letter.js';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { stamp } from '../core/time.js';
import { Outlet } from '../engine/outlet.js';
import { destinationsOf } from '../engine/routes.js';
import { type Home, requireValidConfig } from '../store/home.js';
import { destinationName } from '../store/journal-records.js';
import { noChannelWarning } from './health.js';

export interface TestResult {
  to: string;
  sent: boolean;
  error: string | null;
}

/** Sends a real message through one channel or all, quiet hours or not. Nothing is journalled or retried. */
export async function notifyTest(home: Home, only?: string): Promise<TestResult[]> {
  requireValidConfig(home);
  const names = [...home.settings.channels.keys()];
  if (names.length === 0) throw new UserError(noChannelWarning(home));
  if (only !== undefined && !names.includes(only))
    throw new UserError(`There is no channel ${quoted(only)}. ${suggest(only, names)}`);
  const envelope = { id: randomId('e', 10), at: stamp(home.world.now()), possible_repeat: false };
  const rounds = (only === undefined ? names : [only]).map(async (name) => {
    const outlet = Outlet.named(home, name) as Outlet;
    const results: TestResult[] = [];
    for (const destination of destinationsOf(name, home.settings)) {
      const sent = await outlet.send(testLetter(envelope, name), destination.recipient);
      results.push({
        to: destinationName(destination),
        sent: sent === 'taken',
        error: sent === 'taken' ? null : sent.error,
      });
    }
    await outlet.close();
    return results;
  });
  return (await Promise.all(rounds)).flat();
}
