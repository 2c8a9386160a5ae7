import type { Preview } from '../../actions/watchers/preview.js';
import { formatDuration, MINUTE } from '../../core/duration.js';
import { factsOf } from '../../kinds/table.js';
import { watcherAddress } from '../page.js';
import { Look, Warnings } from './answers.js';
import { When } from './values.js';

const WHEN: Record<string, string> = {
  triggered: 'The message when it happens',
  late: 'If it is late',
  recovered: 'When it is over',
  maybe: 'If something only may be it',
  expired: 'When it expires',
};

export function Previewed({
  shown: { entry, first_look: look, messages, to, warnings },
}: {
  shown: Preview;
}) {
  if (messages.length === 0)
    return (
      <>
        <p>
          <a href={watcherAddress(entry.id)}>{entry.title}</a> has that key already, so nothing would be
          added.
        </p>
        <Warnings lines={warnings} />
      </>
    );
  const { moment } = factsOf(entry);
  return (
    <>
      <h3>What it reads now</h3>
      {look && <Look report={look} />}
      <Warnings
        lines={[look?.answer === 'yes' && 'It is already true, so it would fire at the next sweep.']}
      />
      {messages.map(({ type, subject, text }, index) => (
        <details open={type !== 'maybe' && type !== 'expired'}>
          <summary>
            {WHEN[type]}
            {index === 0 && to.length > 0 && `, to ${to.join(', ')}`}
          </summary>
          <div class="message">
            <strong>{subject}</strong>
            <p class="lines">{text}</p>
          </div>
        </details>
      ))}
      <p class="soft small">
        {entry.nag_every && `It is repeated every ${entry.nag_every} until you press Done. `}
        {moment === undefined && 'If its checks keep failing, you are told that too.'}
      </p>
      <p class="soft small">
        {moment === undefined ? (
          `Checked every ${formatDuration(entry.cadence_minutes * MINUTE)}`
        ) : (
          <>
            Fires <When at={moment} full />
          </>
        )}
        .{' '}
        {entry.late_at && (
          <>
            Expected by <When at={entry.late_at} full />.{' '}
          </>
        )}
        Expires <When at={entry.expires_at} full />.
      </p>
      <Warnings lines={warnings} />
    </>
  );
}
