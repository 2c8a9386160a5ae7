// These are the rows of Today. Every row has a way on.

import type { LoopReport, TodayItem } from '../../core/reports.js';
import { cut, oneLine } from '../../core/text.js';
import type { Listed } from '../../views/list.js';
import { Button } from '../forms/controls.js';
import { address, changeAddress, editAddress } from '../page.js';
import { Advice } from './advice.js';
import { Badge, type Tone } from './answers.js';
import { completeLabel } from './loops.js';
import { addressOf } from './timeline.js';
import { Due, Outside, When } from './values.js';

const STATES: Record<string, [Tone, string] | undefined> = {
  late: ['warn', 'Late'],
  overdue: ['warn', 'Overdue'],
  failing: ['bad', 'Cannot be checked'],
  still_true: ['calm', 'Still so'],
  maybe: ['warn', 'Maybe'],
  snoozed: ['plain', 'Snoozed'],
};

function shortened(text: string): string {
  const lines = text.split('\n').map((line) => cut(line, 140));
  // A job's error is at the end of its output.
  if (lines.length > 4 && lines[0]?.endsWith('its output ends:'))
    return [lines[0], ...lines.slice(-3)].join('\n');
  return [...lines.slice(0, 4), ...(lines.length > 4 ? ['…'] : [])].join('\n');
}

interface About {
  item: TodayItem;
  /** The open loop that the row is about. A loop that only reminds has nothing to complete, and is left out. */
  loop: LoopReport | undefined;
}

function Link({ href, about, children }: { href: string; about: string; children: string }) {
  return (
    <a class="button" href={href} aria-label={`${children}: ${cut(oneLine(about), 200)}`}>
      {children}
    </a>
  );
}

function Ways({ item, loop }: About) {
  const { type, id, title, watcher, renewable, confirmable, maybe } = item;
  const isEvent = type === 'event' || type === 'snoozed';
  const event = isEvent ? id : item.event;
  const button = (
    action: string,
    label: string,
    hidden: Record<string, string | null | undefined>,
    isLead = false,
  ) => (
    <Button action={action} hidden={{ ...hidden, title }} about={title} class={isLead ? 'lead' : undefined}>
      {label}
    </Button>
  );
  return (
    <div class="buttons">
      {maybe && button('confirm', 'That was it', { id: maybe.id }, true)}
      {maybe && !confirmable && item.events?.includes(maybe.id) && button('ack', 'Not it', { id: maybe.id })}
      {isEvent && renewable && !item.watching && button('keep', 'Keep watching', { id, watcher })}
      {watcher && !isEvent && (
        <Link href={editAddress(watcher) + (type === 'late' ? '#field-by' : '')} about={title}>
          {type === 'late' ? 'New date' : 'Edit'}
        </Link>
      )}
      {watcher && !event && button('cancel', 'Stop watching', { id: watcher })}
      {event && type === 'snoozed' && button('wake', 'Wake now', { id: item.events?.join(' ') ?? id })}
      {event && (
        <div class="split">
          {type !== 'snoozed' && button('snooze', 'Snooze', { id: item.events?.join(' ') ?? event })}
          <Link href={address('snooze', { id: event })} about={title}>
            Until…
          </Link>
        </div>
      )}
      {event &&
        type !== 'overdue' &&
        button(
          'ack',
          confirmable ? 'Not it' : loop ? 'Seen' : 'Done',
          { id: item.events?.join(' ') ?? event },
          !loop && !maybe,
        )}
      {loop &&
        button(
          'complete',
          completeLabel(loop.occurrence),
          { id: loop.id, occurrence: loop.occurrence },
          true,
        )}
    </div>
  );
}

export function Need({ item, loop, listed }: About & { listed?: Listed }) {
  const { type, title, at, next, detail, url, watcher, outcome, watching, change } = item;
  const state = STATES[type] ?? STATES[item.confirmable ? 'maybe' : ''];
  const isCalm = item.event_type === 'expired' || loop;
  const [tone, badge] = state ?? [
    outcome || listed?.service?.state === 'down' ? 'bad' : isCalm ? 'calm' : 'good',
    undefined,
  ];
  return (
    <div class={`row need ${tone}`}>
      <div class="what">
        <h3>
          <a href={addressOf(item)}>{cut(oneLine(title), 200)}</a>{' '}
          {badge && !title.startsWith(badge) && <Badge tone={tone}>{badge}</Badge>}
        </h3>
        {next && next !== title && (
          <p>{type === 'failing' ? <Advice text={next} watcher={watcher} /> : cut(next, 500)}</p>
        )}
        {detail && !loop && <p class="soft small lines">{shortened(detail)}</p>}
        {item.maybe && (
          <p class="small">
            {!item.confirmable && `This may have been it: ${cut(oneLine(item.maybe.seen), 200)}. `}In doubt
            because {item.maybe.why}.
          </p>
        )}
        <p class="facts">
          {loop?.due && <Due at={loop.due} zone={loop.due_zone} />}
          {at && (!loop || type === 'snoozed') && (
            <span>
              {type === 'late' ? 'expected ' : type === 'snoozed' && 'back '}
              <When at={at} />
            </span>
          )}
          {detail && loop && <span>{detail}</span>}
          {(item.count ?? 1) > 1 && <a href={`${addressOf(item)}#history`}>{item.count} events</a>}
          {item.also?.map((line) => (
            <span>{cut(line, 200)}</span>
          ))}
          {listed?.mutedUntil && (
            <span>
              muted until <When at={listed.mutedUntil} full />
            </span>
          )}
          {watching !== undefined && <span>{watching ? 'still watched' : 'no longer watched'}</span>}
          {watcher && change && <a href={changeAddress(watcher, change)}>See the change</a>}
          <Outside url={url} />
        </p>
      </div>
      <Ways item={item} loop={loop} />
    </div>
  );
}
