import { channels } from '../../channels/table.js';
import type { WatcherEvent } from '../../core/message.js';
import type { Entry } from '../../core/watcher.js';
import type { ChannelSettings, Settings } from '../../store/config.js';
import { type Destination, LEDGER_CHANNEL, NO_CHANNEL_CHOSEN } from '../../store/journal-records.js';
import { JournalSummary } from '../../store/journal-summary.js';
import { channelsNamed } from '../checking/problems.js';

/** Stands for the channels of a config that cannot be read. What is owed to it waits. */
const UNREAD_CHANNELS = '(config)';

/** A channel's settings; undefined if it cannot be used. */
export function settingsOf(name: string, settings: Settings): ChannelSettings | undefined {
  if (name === LEDGER_CHANNEL)
    return settings.ledger
      ? { type: settings.ledger.command ? 'command' : 'ledger', ...settings.ledger }
      : undefined;
  if (name === NO_CHANNEL_CHOSEN && settings.channels.size === 0) return { type: 'stdout' };
  return settings.channels.get(name) ?? undefined;
}

function defaultChannels({ channels: declared, sweep, partlyUnread }: Settings): string[] {
  if (declared.size === 0) return [partlyUnread ? UNREAD_CHANNELS : NO_CHANNEL_CHOSEN];
  const chosen = sweep.notify?.filter((name) => declared.has(name)) ?? [];
  return chosen.length > 0 ? chosen : [...declared.keys()];
}

/** The channels that a new event is owed to; null if there are none to name yet. */
export function addressees(chosen: string[] | undefined, settings: Settings): string[] | null {
  return chosen ?? settings.sweep.notify ?? (settings.channels.size > 0 ? defaultChannels(settings) : null);
}

/** A watcher's empty `notify` names no channel of its own, and does not mute it. */
export function watcherAddressees({ notify }: Pick<Entry, 'notify'>, settings: Settings): string[] | null {
  return addressees(notify?.length ? notify : undefined, settings);
}

/**
 * A watcher's own channels hear of its expiry too, unless expiry notices are turned off. One that `standsIn` for
 * a trigger or a late notice goes where that would have gone, whatever is turned off.
 */
export function expiryAddressees(notify: unknown, standsIn: boolean, settings: Settings): string[] | null {
  const usual = addressees(settings.sweep.expired, settings);
  const own = channelsNamed(notify);
  if (!standsIn) return usual?.length ? [...new Set([...usual, ...own])] : usual;
  const awaited = watcherAddressees({ notify: own }, settings);
  return awaited && [...new Set([...(usual ?? []), ...awaited])];
}

/** Standard output stands in only in a home that never had a channel. The journal knows that even if the config's copy is gone. */
export function routable(settings: Settings, { hadChannel }: JournalSummary): Settings {
  return hadChannel && settings.channels.size === 0 ? { ...settings, partlyUnread: true } : settings;
}

/** What is owed to a channel that left the config goes to the default ones. */
function channelsFor(names: string[] | null, settings: Settings): string[] {
  const { notify = [], errors = [], expired = [] } = settings.sweep;
  const resolved = names?.flatMap((name) => {
    if (settings.channels.has(name)) return [name];
    // It may only be mistyped, so it stays owed until the config is right.
    const inDoubt = settings.partlyUnread || [...notify, ...errors, ...expired].includes(name);
    return [...defaultChannels(settings), ...(inDoubt ? [name] : [])];
  });
  return [...new Set(resolved ?? defaultChannels(settings))];
}

export function destinationsOf(channel: string, settings: Settings): Destination[] {
  const config = settingsOf(channel, settings);
  const recipients = config && channels[config.type]?.recipients?.(config);
  return recipients?.map((recipient) => ({ channel, recipient })) ?? [{ channel }];
}

/** Everywhere that an event goes, whether or not it has got there. */
export function destinationsFor({ to, note, recipient }: WatcherEvent, settings: Settings): Destination[] {
  const destinations = channelsFor(to, settings)
    .flatMap((channel) => destinationsOf(channel, settings))
    .filter((each) => !recipient || each.recipient === recipient);
  return note ? [...destinations, { channel: LEDGER_CHANNEL }] : destinations;
}

/** The channels for errors; and if every one of those is itself broken, the others. */
export function noticeDestinations(settings: Settings, failing: readonly string[]): Destination[] {
  const chosen = channelsFor(addressees(settings.sweep.errors, settings), settings);
  const works = (name: string) => settingsOf(name, settings) !== undefined && !failing.includes(name);
  const names =
    chosen.length === 0 || chosen.some(works)
      ? chosen
      : [...new Set([...chosen, ...settings.channels.keys()])];
  return names.filter((name) => settingsOf(name, settings)).flatMap((name) => destinationsOf(name, settings));
}

export function takesReplies(name: string, settings: Settings): boolean {
  return settings.channels.get(name)?.replies !== undefined;
}
