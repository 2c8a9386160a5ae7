import { formatDuration } from '../../core/duration.js';
import { count } from '../../core/text.js';
import { shareText, type ServiceReport } from '../../core/uptime.js';
import { Section } from './layout.js';
import { When } from './values.js';

const toneOf = (share: number | null) =>
  share === null ? 'none' : share === 1 ? 'up' : share === 0 ? 'down' : 'mixed';

/** One mark for each hour of the last day. A mark's height says what its colour says. */
export function Strip({ service: { last_day: hours } }: { service: ServiceReport }) {
  const bad = hours.filter((share) => share !== null && share < 1).length;
  const checked = hours.filter((share) => share !== null).length;
  return (
    <span
      class="strip"
      role="img"
      aria-label={`Last day: checked in ${count(checked, 'hour')}, down in ${bad}`}
    >
      {hours.map((share) => (
        <i class={toneOf(share)} />
      ))}
    </span>
  );
}

export function Outages({ service }: { service: ServiceReport }) {
  return (
    <Section title="How it has been" note={shareText(service) && `good in ${shareText(service)}`}>
      <ul class="card rows">
        <li class="row">
          <div class="what">The last day</div>
          <Strip service={service} />
        </li>
        {service.outages.toReversed().map(({ from, to }) => (
          <li class="row">
            <div class="what">
              {to ? `Down for ${formatDuration(Date.parse(to) - Date.parse(from))}` : 'Still down'}
            </div>
            <When at={from} full />
          </li>
        ))}
      </ul>
    </Section>
  );
}
