// These settings are from the providers' own help pages.

export interface Provider {
  name: string;
  domains: RegExp;
  host: string;
  /** Where an app password is made. A provider without one takes only OAuth. */
  passwordAt?: string;
  oauth?: 'microsoft' | 'google';
  authservId?: string;
}

export const MAIL_PROVIDERS: Provider[] = [
  {
    name: 'Gmail',
    domains: /^(gmail|googlemail)\.com$/,
    host: 'imap.gmail.com',
    passwordAt: 'https://myaccount.google.com/apppasswords',
    oauth: 'google',
    authservId: 'mx.google.com',
  },
  {
    name: 'Outlook or Microsoft 365',
    domains: /^(outlook|hotmail|live|msn)\.[a-z.]{2,6}$/,
    host: 'outlook.office365.com',
    oauth: 'microsoft',
    authservId: 'none',
  },
  {
    name: 'Fastmail',
    domains: /^fastmail\.\w+$/,
    host: 'imap.fastmail.com',
    passwordAt: 'Settings, then Privacy & Security',
    authservId: 'messagingengine.com',
  },
  {
    name: 'iCloud',
    domains: /^(icloud|me|mac)\.com$/,
    host: 'imap.mail.me.com',
    passwordAt: 'https://account.apple.com, under Sign-In and Security',
    authservId: 'icloud.com',
  },
  {
    name: 'Yahoo',
    domains: /^(yahoo\.[a-z.]{2,6}|ymail\.com)$/,
    host: 'imap.mail.yahoo.com',
    passwordAt: 'https://login.yahoo.com/account/security',
    authservId: 'yahoo.com',
  },
  {
    name: 'AOL',
    domains: /^aol\.com$/,
    host: 'imap.aol.com',
    passwordAt: 'https://login.aol.com/account/security',
    authservId: 'yahoo.com',
  },
];
