// These settings are from the providers' own help pages.

export interface Provider {
  name: string;
  /** Only whole domains are listed, since the same name under another ending may be another company's. */
  domains: string[];
  host: string;
  /** Where an app password is made. A provider with `oauth` and without this takes only OAuth. */
  passwordAt?: string;
  oauth?: 'microsoft' | 'google';
  authservId?: string;
  /** The login is never an address of the user's own domain, but one like this. */
  loginLike?: string;
}

const under = (name: string, endings: string) => endings.split(' ').map((ending) => `${name}.${ending}`);

export const MAIL_PROVIDERS: Provider[] = [
  {
    name: 'Gmail',
    domains: ['gmail.com', 'googlemail.com'],
    host: 'imap.gmail.com',
    passwordAt: 'https://myaccount.google.com/apppasswords',
    oauth: 'google',
    authservId: 'mx.google.com',
  },
  {
    name: 'Outlook or Microsoft 365',
    domains: [
      ...under('outlook', 'com de es fr it'),
      ...under('hotmail', 'com co.uk de es fr it'),
      ...under('live', 'com co.uk de fr it nl'),
      'msn.com',
    ],
    host: 'outlook.office365.com',
    oauth: 'microsoft',
    authservId: 'none',
  },
  {
    name: 'Fastmail',
    domains: under('fastmail', 'com fm'),
    host: 'imap.fastmail.com',
    passwordAt: 'Settings, then Privacy & Security',
    authservId: 'messagingengine.com',
  },
  {
    name: 'iCloud',
    domains: ['icloud.com', 'me.com', 'mac.com'],
    host: 'imap.mail.me.com',
    passwordAt: 'https://account.apple.com, under Sign-In and Security',
    authservId: 'icloud.com',
    loginLike: 'ada@icloud.com',
  },
  {
    name: 'Yahoo',
    domains: [...under('yahoo', 'com ca co.uk com.au de es fr it'), 'ymail.com'],
    host: 'imap.mail.yahoo.com',
    passwordAt: 'https://login.yahoo.com/account/security',
    authservId: 'yahoo.com',
  },
  { name: 'Yahoo! JAPAN', domains: ['yahoo.co.jp'], host: 'imap.mail.yahoo.co.jp' },
  {
    name: 'AOL',
    domains: ['aol.com'],
    host: 'imap.aol.com',
    passwordAt: 'https://login.aol.com/account/security',
    authservId: 'yahoo.com',
  },
];
