import fc from 'fast-check';
import { DAY, HOUR, MINUTE } from '../../support/home.js';
import { step, which } from '../scripts.js';

const oneOf = fc.constantFrom;
const sometimes = (...values) => oneOf(undefined, undefined, ...values);

const delay = oneOf(20 * MINUTE, 20 * MINUTE, HOUR, HOUR, 6 * HOUR, DAY, 4 * DAY);
const hours = oneOf(HOUR, DAY, 3 * DAY);
const life = oneOf(2 * DAY, 6 * DAY, 20 * DAY, 20 * DAY);
const isReal = oneOf(true, true, true, false);
const crashAt = sometimes(undefined, undefined, undefined, undefined, 'crash').chain((crash) =>
  crash ? fc.nat(16) : fc.constant(undefined),
);

const options = fc.record({
  isState: oneOf(false, true, true),
  life,
  every: sometimes(6 * HOUR),
  by: sometimes(30 * MINUTE, 30 * HOUR),
  // No sum of delays comes near these, so the few minutes that are allowed for an unpunctual cron decide nothing.
  holdsFor: sometimes(10 * MINUTE, 90 * MINUTE),
  tellsRecovery: fc.boolean(),
  maxEvents: sometimes(2, 3, 20, 20),
  nag: sometimes(2 * HOUR, DAY),
  urgent: sometimes(undefined, undefined, true),
  unless: sometimes(0, 1),
});

const change = fc.oneof(
  fc.record({ maxEvents: oneOf(1, 2, 5) }),
  fc.record({ by: oneOf(30 * MINUTE, 30 * HOUR) }),
  fc.record({ life }),
  fc.record({ every: oneOf(15 * MINUTE, 6 * HOUR) }),
  fc.record({ tellsRecovery: fc.boolean() }),
  fc.constant({ question: true }),
);

const undoable = fc.oneof(
  step(1, 'ack', which),
  step(1, 'snooze', which, hours),
  step(1, 'cancel', which),
  step(3, 'confirm', which),
  step(3, 'renew', which, fc.option(life, { nil: undefined })),
);
const beforeUndo = oneOf('nothing', 'compaction', 'sweep', 'news and a sweep', 'news and a sweep');

const later = fc.oneof(
  step(2, 'add', options),
  step(3, 'happen', which, isReal),
  step(12, 'happenAndSweep', which, isReal, delay, crashAt),
  step(2, 'race', which, fc.boolean(), fc.boolean(), delay),
  step(1, 'flood', which),
  step(5, 'sweep', delay, crashAt),
  step(2, 'breakSource', which, fc.boolean()),
  step(3, 'network', oneOf('up', 'up', 'up', 'up', 'offline', 'down', 'garbled', 'throttling')),
  step(3, 'edit', which, change),
  step(4, 'renew', which, fc.option(life, { nil: undefined })),
  step(1, 'cancel', which),
  step(3, 'confirm', which),
  step(1, 'ack', which),
  step(2, 'snooze', which, hours),
  step(1, 'pause', hours),
  step(1, 'resume'),
  step(2, 'tap', which, which, crashAt),
  step(6, 'regret', undoable, beforeUndo, crashAt, sometimes(0, 1, 2, 3)),
  step(2, 'compact', oneOf(0, DAY), fc.boolean()),
);

/** A month opens with its channels and a few watchers, so that every later step has something to act on. */
export const steps = fc
  .tuple(
    oneOf(false, false, false, true),
    fc.array(options, { minLength: 1, maxLength: 4 }),
    fc.array(later, { maxLength: 70, size: 'max' }),
  )
  .map(([hasPhone, first, rest]) => [
    ['configure', hasPhone],
    ...first.map((each) => ['add', each]),
    ...rest,
  ]);
