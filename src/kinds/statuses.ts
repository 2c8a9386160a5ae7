import { hopeless, Problem } from '../core/errors.js';
import { field, required } from '../core/fields.js';
import { statusSince } from '../core/loop.js';
import { hasEnded, hasFired } from '../core/phase.js';
import { quoted } from '../core/text.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { textOr, type Named } from '../core/watcher.js';
import { loopsOrDamage } from '../store/ledger.js';
import { defineKind, type Answer } from './kind.js';

/**
 * Makes the answer for a watcher's or loop's status. `final` is true once the status cannot become the
 * awaited one by itself.
 */
function answer(
  { place, name }: Named,
  status: string,
  { reached, final }: { reached: boolean; final: boolean },
  awaited: string,
): Answer<never> {
  const outcome = final && !reached ? `Was ${status}, not ${awaited}` : undefined;
  return {
    yes: reached || final,
    seen: `${name} (${place}) is ${status}`,
    named: { place, name: `"${name}"` },
    data: { status },
    outcome,
    ends: outcome ? 'triggered' : undefined,
  };
}

export const watcherStatus = defineKind({
  summary: 'another watcher reached a status',
  example: 'w-7c1ea --status expired --then "Phone them."',
  fields: {
    id: required(field.text("The other watcher's id")),
    status: field.choice('The status to wait for; default triggered', [
      'triggered',
      'expired',
      'cancelled',
      'active',
    ]),
  },
  title: ({ id, status = 'triggered' }) => `${id} is ${status}`,
  facts: ({ id }) => ({ isImmediate: true, needsBaseline: true, awaits: { watcher: id } }),
  paths: (_config, { files }) => [files.registry],
  admit(config, admission) {
    config.id = admission.idOf('watcher', config.id);
  },
  check({ id, status: awaited = 'triggered' }, _memory, context) {
    const other = context.findWatcher(id);
    if (!other) throw hopeless('unknown_id', `there is no watcher ${quoted(id)}`, 'See: watchers list --all');
    const reached = other.status === awaited || (awaited === 'triggered' && hasFired(other));
    const status = reached ? awaited : String(other.status);
    return answer(
      { place: id, name: textOr(other.title, '') },
      status,
      { reached, final: hasEnded(other) && awaited !== 'active' },
      awaited,
    );
  },
});

const loopFields = {
  id: required(field.text("The loop's id")),
  status: field.choice('The status to wait for; default completed', ['completed', 'cancelled', 'open']),
};

/** The `loop_status` kind. Its memory is the time of the last completion that the watcher reported. */
export const loopStatus = defineKind<typeof loopFields, Instant>({
  summary: 'a loop in the ledger reached a status',
  example: 'l-4hq2m --then "Pay the invoice."',
  fields: loopFields,
  title: ({ id, status = 'completed' }) => `${id} is ${status}`,
  facts: ({ id }) => ({ isImmediate: true, needsBaseline: true, awaits: { loop: id } }),
  paths: (_config, { files }) => [files.ledger],
  admit(config, admission) {
    config.id = admission.idOf('loop', config.id);
  },
  check({ id, status: awaited = 'completed' }, told, context) {
    const loops = context.shared('ledger', () => loopsOrDamage(context.home));
    if (!(loops instanceof Map)) throw new Problem('ledger', loops.message, 'Mend the file.');
    const loop = loops.get(id);
    if (!loop)
      throw hopeless('unknown_id', `there is no loop ${quoted(id)}`, 'See: watchers ledger list --all');
    const status = awaited === 'completed' ? statusSince(loop, told ?? context.armedAt) : loop.status;
    const state = { reached: status === awaited, final: status !== 'open' && awaited !== 'open' };
    const given = answer({ place: id, name: loop.title }, status, state, awaited);
    // Each completion of a repeating loop is news.
    return status === loop.status
      ? given
      : { ...given, fresh: true, memory: timeIfValid(loop.last_completed_at) };
  },
});
