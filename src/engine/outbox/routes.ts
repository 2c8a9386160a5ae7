import { channels } from '../../channels/table.js';
import type { NewEvent } from '../../core/message.js';
import { channelsNamed, textOr } from '../../core/watcher.js';
import type { ChannelSettings, Settings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import type { Person } from '../../messages/rendered.js';
import { LEDGER_CHANNEL, NO_CHANNEL_CHOSEN, type Destination } from '../../store/journal-records.js';
import { JournalSummary } from '../../store/journal-summary.js';

/**
 * Stands for the channels of a config that cannot be read. Messages owed to this name wait until the config is
 * fixed.
 */
const UNREAD_CHANNELS = '(config)';

/** A channel's settings, or undefined if the channel cannot be used. */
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

/** A watcher or a loop, as a person may have written it. */
interface Routed {
  notify?: unknown;
  project?: unknown;
}

/** The channels that a watcher or a loop names, or else those of its project. */
export function ownChannels({ notify, project }: Routed, settings: Settings): string[] | undefined {
  const named = channelsNamed(notify);
  return named.length > 0 ? named : settings.projects.get(textOr(project, ''))?.notify;
}

/**
 * The channels that a watcher's events go to. An empty `notify` means the default channels, and does not mute
 * the watcher.
 */
export function watcherAddressees(watcher: Routed, settings: Settings): string[] | null {
  return addressees(ownChannels(watcher, settings), settings);
}

/**
 * The channels that get an expiry notice. They include the watcher's own, unless expiry notices are turned off.
 * A notice that `standsIn` for a trigger or a late notice always goes where that message would have gone.
 */
export function expiryAddressees(watcher: Routed, standsIn: boolean, settings: Settings): string[] | null {
  const usual = addressees(settings.sweep.expired, settings);
  const own = ownChannels(watcher, settings) ?? [];
  if (!standsIn) return usual?.length ? [...new Set([...usual, ...own])] : usual;
  const awaited = watcherAddressees({ notify: own }, settings);
  return awaited && [...new Set([...(usual ?? []), ...awaited])];
}

/**
 * Keeps messages from falling back to standard output in a home that once had a channel. The journal remembers
 * the channel even if the config's last good copy is gone.
 */
export function routable(settings: Settings, { hadChannel }: JournalSummary): Settings {
  return hadChannel && settings.channels.size === 0 ? { ...settings, partlyUnread: true } : settings;
}

/** Resolves channel names. Messages owed to a channel that has left the config go to the default channels. */
function channelsFor(names: string[] | null, settings: Settings): string[] {
  const { notify = [], errors = [], expired = [] } = settings.sweep;
  const resolved = names?.flatMap((name) => {
    if (settings.channels.has(name)) return [name];
    // The channel may only be mistyped in the config, so it stays owed until the config is right.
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

export const wakesAgent = (channel: string, settings: Settings) =>
  Boolean(settingsOf(channel, settings)?.detach);

export const isProgram = (channel: string, settings: Settings) =>
  settingsOf(channel, settings)?.type === 'command';

/** Lists every destination of an event, whether or not the event has been delivered there. */
export function destinationsFor(
  { type, to, note, recipient, fromPhone }: NewEvent,
  settings: Settings,
): Destination[] {
  // An agent that sends a message of its own must not wake itself with that message.
  const wakesSender = (channel: string) => type === 'custom' && wakesAgent(channel, settings);
  const mayGet = (channel: string) => !wakesSender(channel) && !(fromPhone && isProgram(channel, settings));
  const chosen = channelsFor(to, settings).filter(mayGet);
  const needsOthers = fromPhone && chosen.length === 0 && to?.length !== 0;
  const destinations = (needsOthers ? [...settings.channels.keys()].filter(mayGet) : chosen)
    .flatMap((channel) => destinationsOf(channel, settings))
    .filter((each) => !recipient || each.recipient === recipient);
  return note ? [...destinations, { channel: LEDGER_CHANNEL }] : destinations;
}

/**
 * The destinations of a could-not-check notice: the channels for errors, plus all other channels if every
 * channel for errors is broken.
 */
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
  return Boolean(settings.channels.get(name)?.replies);
}

/** Whether a channel has `group`, and so is read by a person. */
export function isGrouping(name: string, settings: Settings): boolean {
  const config = settings.channels.get(name);
  return Boolean(config && (config.group ?? !channels[config.type]?.isForPrograms));
}

/** The person who reads a channel, or undefined if programs read it. */
export function personOf(name: string, { settings, world }: Home): Person | undefined {
  if (!isGrouping(name, settings)) return undefined;
  return { canAnswer: takesReplies(name, settings), zone: settings.timezone, now: world.now() };
}

/** The channels that an event with these addressees goes to. */
export const channelsOf = (
  { to, fromPhone }: { to: string[] | null; fromPhone?: boolean },
  settings: Settings,
) =>
  destinationsFor({ type: 'triggered', watchers: [], to, fromPhone: fromPhone || undefined }, settings).map(
    ({ channel }) => channel,
  );
