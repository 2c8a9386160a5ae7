import { randomId } from '../../core/ids.js';
import { addressees } from '../../engine/outbox/routes.js';
import type { State } from '../../engine/registry/state.js';
import { digestWording } from '../../messages/today.js';
import { homeFlag } from '../../store/home.js';
import { today } from './today.js';

/** Journals the day's digest. If there is nothing to say, journals only that the day is done. */
export async function raiseDigest(state: State, day: string): Promise<void> {
  const { home, journal } = state;
  const { settings } = home;
  const report = today(home, { state });
  const wording = digestWording(report, settings.timezone, homeFlag(home));
  const event = {
    id: randomId('e', 10),
    type: 'digest' as const,
    at: report.at,
    day,
    watchers: [],
    ...wording,
    to: addressees(settings.digest?.notify, settings),
  };
  await journal.write(() => [wording ? { type: 'event', event } : { type: 'digested', day }]);
}
