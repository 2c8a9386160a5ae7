import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { digest } from '../../core/ids.js';
import type { OpenProblem } from '../../core/message.js';
import { stamp } from '../../core/time.js';
import { groupBy } from '../../core/values.js';
import { renderCouldNotCheck } from '../../messages/could-not-check.js';
import type { Home } from '../../home/home.js';
import { destinationName } from '../../store/journal-records.js';
import { JournalSummary } from '../../store/journal-summary.js';
import { readLastSweep } from '../../store/last-sweep.js';
import { withFile } from '../../system/disk.js';
import { OpenChannel, withWorkingChannels } from './open-channel.js';
import { readPlan } from './read-plan.js';

/**
 * Sends the notice of a problem that prevents writing to the journal. The id is derived from the day and the
 * last sweep that could write. An empty marker file outside the home, if one can be made, keeps the notice from
 * being sent in every sweep.
 */
export async function sendUnjournalled(home: Home, problem: OpenProblem): Promise<void> {
  const { world } = home;
  const at = stamp(world.now());
  const id = `e-${digest([os.hostname(), home.directory, at.slice(0, 10), readLastSweep(home)?.at].join('\n'))}`;
  const rendered = renderCouldNotCheck({ id, at, possible_repeat: false }, [problem]);
  const { notices } = await readPlan(home, new JournalSummary(), [problem]);
  const destinations = notices.flatMap(({ state, destination }) =>
    state.name === 'send' ? [destination] : [],
  );

  const sends = Array.from(
    groupBy(destinations, ({ channel }) => channel),
    async ([name, itsDestinations]) => {
      const channel = OpenChannel.named(withWorkingChannels(home), name) as OpenChannel;
      for (const destination of itsDestinations) {
        const to = destinationName(destination);
        const marker = path.join(world.env.TMPDIR ?? '/tmp', `watchers-${id}-${digest(to)}`);
        const sentAlready = fs.lstatSync(marker, { throwIfNoEntry: false })?.uid === process.getuid?.();
        if (channel.halted || sentAlready) continue;
        const sent = await channel.send(rendered, destination.recipient);
        if (sent !== 'taken') world.remark(`Could not send to ${to}: ${sent.error}`);
        try {
          if (sent === 'taken') withFile(marker, 'wx', () => {});
        } catch {
          // Without the marker, the next sweep sends the notice again under the same id.
        }
      }
      await channel.close();
    },
  );
  await Promise.all(sends);
}
