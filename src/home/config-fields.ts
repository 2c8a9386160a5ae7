import { field, objectSchema, required, type Field, type Fields, type Secret } from '../core/fields.js';

export interface OAuthClient {
  provider?: 'microsoft' | 'google';
  issuer?: string;
  client_id: string;
  client_secret?: Secret;
  tenant?: string;
  scope?: string;
}

const oauth: Field<OAuthClient> = {
  form: 'text',
  schema: {
    description: 'The app with which `watchers login` signs in, instead of a password',
    ...objectSchema({
      provider: field.choice('Whose sign-in it is', ['microsoft', 'google']),
      issuer: field.text('Or the address of another OAuth server', { pattern: '^https?://[^\\s/]+\\S*$' }),
      client_id: required(field.text("The app's id")),
      client_secret: field.secret("The app's secret, which Google asks for"),
      tenant: field.text('For Microsoft; default: common', { pattern: '^[\\w.-]+$' }),
      scope: field.text("What to ask for; default: the provider's mail scopes"),
    }),
  },
};

export const serverFields = {
  host: required(field.text('The server')),
  port: field.integer('Default: the usual one for `security`', { minimum: 1, maximum: 65_535 }),
  security: field.choice(
    'How the connection is encrypted; default: tls, or starttls on a port other than the usual one for TLS',
    ['tls', 'starttls', 'none'],
  ),
  password: field.secret('The password, or an app password'),
  oauth_token: field.secret(
    'An access token for XOAUTH2, instead of a password. Give a command that prints a fresh one',
  ),
  oauth,
  ca_file: field.path('The certificate of a private authority, to trust instead of the usual ones'),
};

export const sectionFields = {
  top: {
    timezone: field.zone("The zone of typed times and quiet hours; default: the system's"),
    path: field.names(
      'The directories where programs are looked for; default: /usr/local/bin, /usr/bin and /bin',
    ),
  },
  sweep: {
    every: field.duration('How often a sweep runs; default 15m'),
    notify: field.names('The default channels; default: all', { minItems: 1 }),
    errors: field.names('Who gets could-not-check notices; default: notify'),
    expired: field.names('Who gets expiry notices; default: notify. An empty list leaves them to the inbox'),
    errors_after: field.integer('How many checks must fail in a row before a notice; default 1', {
      minimum: 1,
    }),
    remind_every: field.duration('How often a lasting problem is reported again; default 24h'),
    deadline: field.duration(
      'How long one sweep may spend on checks; default 10m. What it has not checked goes first next time',
    ),
    alarm_after: field.duration(
      'ntfy tells you when nothing has been checked for this long; from 2h to the default, 70h',
    ),
    heartbeat_url: field.secret('Fetched after each sweep, with /fail appended if something is stuck'),
  },
  mail: {
    ...serverFields,
    user: required(field.text('The login name')),
    aliases: field.names('Your other addresses, so that mail from them counts as your own'),
    authserv_id: field.text("The name that the account's server puts in Authentication-Results"),
    follow_up: field.text('A folder: each thread in it becomes a watcher for its answer, or a reminder'),
    follow_up_after: field.duration('When such an answer is late; default 3d'),
  },
  digest: {
    at: field.text('The time of day; default "08:00"', { pattern: '^([01]?\\d|2[0-3]):[0-5]\\d$' }),
    days: field.names('Such as ["mon", "fri"]; default: all', { minItems: 1 }),
    notify: field.names('Who gets it; default: the default channels', { minItems: 1 }),
  },
  github: {
    token: field.secret('The access token; default: GH_TOKEN or GITHUB_TOKEN'),
    api_url: field.text('The address of the API, for GitHub Enterprise', {
      pattern: '^https?://[^\\s/]+\\S*$',
    }),
  },
  network: {
    proxy: field.text('The proxy for all HTTP, such as "http://proxy.example:3128"', {
      pattern: '^https?://[^\\s/]+/?$',
    }),
    no_proxy: field.names('The domains, addresses and ranges that are reached directly'),
    authorities: field.path('A PEM file of authorities to trust beside the usual ones'),
  },
  http: {
    methods: field.names('The methods beside GET and HEAD that watchers may use there, such as ["POST"]'),
  },
  pings: {
    url: required(field.secret('The ntfy topic to which other machines post their pings')),
    token: field.secret('An access token that may read the topic'),
  },
  projects: { notify: field.names("The project's default channels", { minItems: 1 }) },
  browser: { program: field.path('The Chromium that renders pages') },
  rdap: {
    bootstrap_url: field.text("The list of RDAP servers; default: IANA's", {
      pattern: '^https?://[^\\s/]+\\S*$',
    }),
  },
  ledger: { command: field.script('Gets the notes instead of state/ledger.json') },
} satisfies Record<string, Fields>;

/** The keys that every channel has beside its own. */
export const channelFields = {
  type: required(field.text('The type of channel')),
  quiet_hours: field.hours('Messages are held during these hours, such as "22:00-07:00"'),
  group: field.flag(
    'Write for a person, and group what comes together; default: true, except for a webhook, a command and stdout',
  ),
  excerpts: field.flag("Add the first 300 characters of a mail's new text"),
  timeout: field.duration('How long one send may take; default 20s'),
};
