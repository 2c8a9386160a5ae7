import { count } from '../../core/text.js';
import type { expiringSoon } from '../../views/list.js';
import { Button } from '../forms/controls.js';
import { watcherAddress } from '../page.js';
import { titleFor } from './state.js';
import { When } from './values.js';

type Expires = ReturnType<typeof expiringSoon>[number];

const MOST_NAMED = 5;
const MOST_LISTED = 200;

/** Offers to renew the ongoing watchers that end soon. `notices` are the open events that have announced their end. */
export function Expiring({ slots, notices = [] }: { slots: Expires[]; notices?: string[] }) {
  if (slots.length === 0) return null;
  const link = ({ id, entry }: Expires) => (
    <span>
      <a href={watcherAddress(id)}>{titleFor(entry, id)}</a> <When at={entry.expires_at} />
    </span>
  );
  const title = `${count(slots.length, 'ongoing watcher')} ${slots.length === 1 ? 'ends' : 'end'} soon`;
  return (
    <div class="row need warn">
      <div class="what">
        <h3>{title}</h3>
        <p class="facts">{slots.slice(0, MOST_NAMED).map(link)}</p>
        {slots.length > MOST_NAMED && (
          <details>
            <summary>and {slots.length - MOST_NAMED} more</summary>
            <p class="facts">{slots.slice(MOST_NAMED, MOST_LISTED).map(link)}</p>
            {slots.length > MOST_LISTED && <p>Only the first {MOST_LISTED} are listed.</p>}
          </details>
        )}
      </div>
      <div class="buttons">
        {notices.length > 0 && (
          <Button action="ack" hidden={{ id: notices.join(' '), title }} about={title}>
            Seen
          </Button>
        )}
        <Button action="renew-expiring" hidden={{}} class="lead">
          {slots.length === 1 ? 'Renew it' : 'Renew them all'}
        </Button>
      </div>
    </div>
  );
}
