import type { Channel } from './channel.js';
import { command } from './command.js';
import { discord } from './discord.js';
import { email } from './email/email.js';
import { ntfy } from './ntfy/ntfy.js';
import { slack } from './slack.js';
import { stdout } from './stdout.js';
import { telegram } from './telegram/telegram.js';
import { webhook } from './webhook.js';

export const channels: Record<string, Channel> = {
  stdout,
  email,
  slack,
  discord,
  telegram,
  ntfy,
  webhook,
  command,
};
