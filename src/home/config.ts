import { parse, TomlError } from 'smol-toml';
import type { Command } from '../core/command-line.js';
import { HOUR, MINUTE, parseDuration } from '../core/duration.js';
import { messageOf, UserError } from '../core/errors.js';
import { meaningProblem, type Fields, type Secret, type Values } from '../core/fields.js';
import { LONGEST_ALARM, MAX_SETTINGS_BYTES, SHORTEST_ALARM } from '../core/limits.js';
import { suggest } from '../core/nearest.js';
import { secretsIn as secretsInText } from '../core/secrets/inline.js';
import { isSecretHeader } from '../core/secrets/recognise.js';
import { quoted } from '../core/text.js';
import { isObject, type JsonObject } from '../core/values.js';
import { SYSTEM_ZONE } from '../core/zone.js';
import { parseWebUrl } from '../system/http.js';
import { readText } from '../system/read-text.js';
import { channelFields, sectionFields } from './config-fields.js';
import { schemaNames, schemaProblems } from './schema-problems.js';

type Section<Name extends keyof typeof sectionFields> = Values<(typeof sectionFields)[Name]>;
export type MailAccount = Section<'mail'>;
export type ChannelSettings = Values<typeof channelFields> & JsonObject;

/**
 * The parsed config. A table that has a problem is null: it exists, but must not be used in a way that the user
 * did not mean.
 */
export interface Settings {
  timezone: string;
  path: string[];
  sweep: Pick<Section<'sweep'>, 'notify' | 'errors' | 'expired' | 'heartbeat_url'> & {
    every: number;
    errorsAfter: number;
    remindEvery: number;
    deadline: number;
    alarmAfter: number;
  };
  channels: Map<string, ChannelSettings | null>;
  mail: Map<string, MailAccount | null>;
  /** The `[http]` tables, by origin. */
  http: Map<string, (Section<'http'> & { headers?: Record<string, Secret> }) | null>;
  pings: Section<'pings'> | null | undefined;
  projects: Map<string, Section<'projects'> | null>;
  github: Section<'github'> | null;
  ledger: Section<'ledger'> | null;
  browser: Section<'browser'> | null;
  rdap: Section<'rdap'> | null;
  network: Section<'network'>;
  /** `at` is the minute of the day, and `days` count from 1 for Monday. */
  digest: { at: number; days: number[]; notify: string[] | undefined } | undefined;
  /** The file, or a table in it, could not be read at all: there may be channels that we cannot see. */
  partlyUnread: boolean;
  /** Every secret in the file, in valid tables or not. */
  secrets: Secret[];
  problems: string[];
  /** The text of the file as it was read. */
  text: string;
  /** The file is missing, empty or not TOML. */
  isBlank: boolean;
  /** The last good settings, if no channel works now and some channel did before. */
  lastGood?: Settings;
}

const DEFAULT_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];
const SECRET_KEY = /^(password|oauth_token|token|(client_)?secret|url|heartbeat_url)$/;
const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const SERVICE_CHANNELS = ['slack', 'discord'];

export function parseToml(text: string, file: string): JsonObject {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the library's message quotes the line, password included.
    const cause = error.message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '');
    throw new UserError(`${file} is not valid TOML at line ${error.line}, column ${error.column}: ${cause}.`);
  }
}

const isCommand = (value: unknown): value is Command =>
  [value].flat().every((word) => typeof word === 'string') && String(value) !== '';

function secretsIn(table: JsonObject, allSecret = false): Secret[] {
  return Object.entries(table).flatMap(([key, value]): Secret[] => {
    if (isObject(value)) {
      if (typeof value.env === 'string') return [{ env: value.env }];
      // The ledger and a channel have a `command` too, which must never be run to see what it prints.
      const takesSecret = allSecret || key === 'replies' || SECRET_KEY.test(key);
      if (takesSecret && Object.keys(value).join() === 'command' && isCommand(value.command))
        return [{ command: value.command }];
      return typeof value.file === 'string' ? [{ file: value.file }] : secretsIn(value, key === 'headers');
    }
    if (typeof value !== 'string') return [];
    // A literal Accept header is no secret, and neither is the address of a plain webhook's server.
    if (allSecret) return isSecretHeader(key, value) ? [value] : [];
    const isBareUrl =
      key === 'url' && !SERVICE_CHANNELS.includes(String(table.type)) && parseWebUrl(value)?.pathname === '/';
    if (key === 'proxy') return secretsInText(value);
    if (key === 'replies') return table.type === 'ntfy' ? [value] : [];
    return SECRET_KEY.test(key) && !isBareUrl ? [value] : [];
  });
}

/** Validates the file's tables one by one, so that a problem in one leaves the others usable. */
class Reader {
  readonly problems: string[] = [];

  /**
   * Records a table's problems, and returns the keys at fault. Values are never shown, since a password may
   * stand under any mistyped key.
   */
  #problemsOf(schema: string, fields: Fields, table: JsonObject, prefix: string): Set<string> {
    const problems = [...schemaProblems(schema, table, prefix, { showValues: false })];
    for (const [key, value] of Object.entries(table)) {
      const text = problems.some((problem) => problem.key === key)
        ? undefined
        : meaningProblem(fields, { [key]: value }, prefix);
      if (text) problems.push({ key, text });
    }
    this.problems.push(...problems.map(({ text }) => text));
    return new Set(problems.map(({ key }) => key));
  }

  /** Keeps the valid keys of a table whose keys have defaults and do not depend on each other. */
  validKeys<Name extends 'top' | 'sweep' | 'network'>(
    name: Name,
    table: JsonObject,
    prefix: string,
  ): Section<Name> & JsonObject {
    const bad = this.#problemsOf(`config/${name}`, sectionFields[name], table, prefix);
    return Object.fromEntries(Object.entries(table).filter(([key]) => !bad.has(key))) as Section<Name> &
      JsonObject;
  }

  whole<T>(schema: string, fields: Fields, table: unknown, name: string): T | null {
    if (!isObject(table))
      return this.refuse(
        `${name} must be a table with a name of its own, such as [${name.split('.')[0]}.main].`,
      );
    if (this.#problemsOf(schema, fields, table, `${name}.`).size > 0) return null;
    const logins = ['password', 'oauth_token', 'oauth'].filter((key) => key in table);
    if (logins.length > 1) return this.refuse(`${name} has both ${logins[0]} and ${logins[1]}. Keep one.`);
    if ('user' in table !== logins.length > 0)
      return this.refuse(`${name} needs user together with password, oauth or oauth_token.`);
    if (isObject(table.oauth) && 'provider' in table.oauth === 'issuer' in table.oauth)
      return this.refuse(`${name}.oauth needs either provider or issuer.`);
    return table as T;
  }

  channel(name: string, table: unknown): ChannelSettings | null {
    const types = schemaNames('channels');
    const type = isObject(table) ? table.type : types[0];
    if (typeof type !== 'string')
      return this.refuse(`channels.${name}.type is missing. Add one of: ${types.join(', ')}.`);
    if (!types.includes(type))
      return this.refuse(`channels.${name}.type ${quoted(type)} is not known. ${suggest(type, types)}`);
    return this.whole(`channels/${type}`, channelFields, table, `channels.${name}`);
  }

  digest(table: unknown, channels: string[]): Settings['digest'] {
    const valid = this.whole<Section<'digest'>>('config/digest', sectionFields.digest, table, 'digest');
    if (!valid) return undefined;
    const { at = '08:00', days = WEEKDAYS, notify } = valid;
    const numberOf = (day: string) =>
      WEEKDAYS.findIndex((name) => day.length > 2 && name.startsWith(day.toLowerCase())) + 1;
    for (const day of days)
      if (!numberOf(day))
        this.refuse(`digest.days has ${quoted(day)}, which is no day. Write them like ["mon", "fri"].`);
    for (const name of notify ?? [])
      if (!channels.includes(name))
        this.refuse(`digest.notify names the unknown channel ${quoted(name)}. ${suggest(name, channels)}`);
    const [hour = 0, minute = 0] = at.split(':').map(Number);
    return { at: hour * 60 + minute, days: days.map(numberOf), notify };
  }

  origin(name: string): string {
    const url = parseWebUrl(name);
    if (url?.href !== `${url?.origin}/`)
      this.refuse(
        'A table under [http] must be named by an origin alone, such as [http."https://api.example.com"].',
      );
    return url?.href === `${url?.origin}/` ? url.origin : '';
  }

  refuse(problem: string): null {
    this.problems.push(problem);
    return null;
  }
}

function named<T>(tables: unknown, read: (name: string, table: unknown) => T): Map<string, T> {
  return new Map(Object.entries(tables ?? {}).map(([name, table]) => [name, read(name, table)]));
}

/**
 * Reads the config. A mistake in the file never throws: a sweep goes on with all that is valid, and reports
 * `problems`.
 */
export function loadSettings(file: string, proposed?: string): Settings {
  const reader = new Reader();
  let raw: JsonObject | undefined;
  let text = '';
  try {
    text = proposed ?? readText(file, MAX_SETTINGS_BYTES) ?? '';
    raw = parseToml(text, file);
  } catch (error) {
    reader.refuse(messageOf(error));
  }
  const top = reader.validKeys('top', raw ?? {}, '');
  /** A table that is left out has its defaults, unless the file could not be read. */
  const optional = <Name extends 'github' | 'ledger' | 'rdap'>(name: Name) =>
    top[name] === undefined
      ? raw
        ? ({} as Section<Name>)
        : null
      : reader.whole<Section<Name>>(`config/${name}`, sectionFields[name], top[name], name);
  const sweep = reader.validKeys('sweep', (top.sweep ?? {}) as JsonObject, 'sweep.');
  const channels = named(top.channels, (name, table) => reader.channel(name, table));
  const projects = named(top.projects, (name, table) =>
    reader.whole<Section<'projects'>>('config/projects', sectionFields.projects, table, `projects.${name}`),
  );
  const routes = [
    ...(['notify', 'errors', 'expired'] as const).map((key) => [`sweep.${key}`, sweep[key]] as const),
    ...Array.from(projects, ([name, table]) => [`projects.${name}.notify`, table?.notify] as const),
  ];
  for (const [route, names = []] of routes)
    for (const name of names.filter((each) => !channels.has(each)))
      reader.refuse(
        `${route} names the unknown channel ${quoted(name)}. ${suggest(name, [...channels.keys()])}`,
      );
  const accounts = Object.keys(top.mail ?? {});
  for (const [name, channel] of channels) {
    const account = channel?.type === 'email' ? channel.replies : undefined;
    if (typeof account !== 'string' || accounts.includes(account)) continue;
    const fix = accounts.length > 0 ? suggest(account, accounts) : 'Add a [mail.NAME] table.';
    reader.refuse(`channels.${name}.replies names the unknown mail account ${quoted(account)}. ${fix}`);
    // The channel's messages still go, but ask for no reply, since nobody would read it.
    delete channel?.replies;
  }
  if (top.path?.some((directory) => !/^(\/|~\/)/.test(directory)))
    reader.refuse('path has a relative directory. Start each with / or ~/.');
  const duration = (text: string | undefined, fallback: number) =>
    text === undefined ? fallback : parseDuration(text);
  const alarmAfter = duration(sweep.alarm_after, LONGEST_ALARM);
  const isAlarmSound = alarmAfter >= SHORTEST_ALARM && alarmAfter <= LONGEST_ALARM;
  if (!isAlarmSound) reader.refuse('sweep.alarm_after is out of range. Give 2h to 70h.');
  const origins = named(
    top.http,
    (name, table) =>
      [reader.origin(name), reader.whole('config/http', sectionFields.http, table, 'http')] as const,
  );
  return {
    timezone: top.timezone ?? SYSTEM_ZONE,
    path: top.path ?? DEFAULT_PATH,
    sweep: {
      notify: sweep.notify,
      errors: sweep.errors,
      expired: sweep.expired,
      heartbeat_url: sweep.heartbeat_url,
      every: duration(sweep.every, 15 * MINUTE),
      errorsAfter: sweep.errors_after ?? 1,
      remindEvery: duration(sweep.remind_every, 24 * HOUR),
      deadline: duration(sweep.deadline, 10 * MINUTE),
      alarmAfter: isAlarmSound ? alarmAfter : LONGEST_ALARM,
    },
    channels,
    mail: named(top.mail, (name, table) =>
      reader.whole<MailAccount>('config/mail', sectionFields.mail, table, `mail.${name}`),
    ),
    http: new Map(origins.values()) as Settings['http'],
    pings:
      top.pings === undefined
        ? undefined
        : reader.whole('config/pings', sectionFields.pings, top.pings, 'pings'),
    projects,
    github: optional('github'),
    ledger: optional('ledger'),
    browser: top.browser ? reader.whole('config/browser', sectionFields.browser, top.browser, 'browser') : {},
    rdap: optional('rdap'),
    network: reader.validKeys('network', (top.network ?? {}) as JsonObject, 'network.'),
    digest: top.digest === undefined ? undefined : reader.digest(top.digest, [...channels.keys()]),
    partlyUnread:
      !raw ||
      Object.entries(raw).some(
        ([key, value]) => typeof value === 'object' && key !== 'path' && !(key in top),
      ),
    secrets: secretsIn(raw ?? {}),
    problems: reader.problems,
    text,
    isBlank: Object.keys(raw ?? {}).length === 0,
  };
}

export function wantsExcerpts({ channels }: Settings): boolean {
  return [...channels.values()].some((channel) => channel?.excerpts);
}
