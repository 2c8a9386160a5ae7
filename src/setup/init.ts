import fs from 'node:fs';
import { SYSTEM_ZONE, zoneName } from '../core/zone.js';
import { type Home, saving } from '../home/home.js';
import { withStateLock } from '../store/lock.js';
import { userDirectory } from '../system/paths.js';
import { directoriesOf } from '../system/programs.js';

export function configTemplate({ world }: Home): string {
  const user = `${userDirectory(world.env)}/`;
  const path = directoriesOf(`${world.env.PATH ?? ''}:/usr/local/bin:/usr/bin:/bin`)
    .filter((each) => !each.includes('/node_modules/'))
    .map((each) => (each.startsWith(user) ? `~/${each.slice(user.length)}` : each));
  return `# Settings for watchers. After a change, run: watchers doctor
# Any secret may be a string, { env = "NAME" }, { file = "~/path" } or { command = "pass show name" }.

# The zone of the times that you type, and of quiet hours.
timezone = ${JSON.stringify(zoneName(SYSTEM_ZONE))}

# Where programs are looked for, since cron's own PATH is bare.
path = ${JSON.stringify(path).replaceAll('","', '", "')}

# Where messages go. Take the # from the lines of at least one channel, and fill it in.
# The other types are slack, discord, telegram, webhook, command and stdout.

# Install the ntfy app on your phone, and subscribe to a topic that nobody can guess.
# [channels.phone]
# type = "ntfy"
# url = "https://ntfy.sh/YOUR-TOPIC"
# replies = "https://ntfy.sh/ANOTHER-TOPIC"   # gives messages the buttons Done, Snooze and Keep watching
# quiet_hours = "22:00-07:00"

# [channels.me]
# type = "email"
# host = "smtp.example.com"
# port = 587
# security = "starttls"
# user = "you@example.com"
# password = { file = "~/.secrets/mail" }
# from = "you@example.com"
# to = ["you@example.com"]
# replies = "main"   # reply with done, snooze or renew; it is read in [mail.main]
# excerpts = true    # on any channel: adds the first 300 characters of a mail that you waited for

# Your mail account, for \`watchers add reply\` and mail_search. It is only ever read.
# [mail.main]
# host = "imap.example.com"
# user = "you@example.com"
# password = { file = "~/.secrets/mail" }

# Sends what \`watchers today\` shows, on the days that it has something to say.
# [digest]
# at = "08:00"
# days = ["mon", "tue", "wed", "thu", "fri"]

# [sweep]
# every = "15m"          # how often cron runs it; run \`watchers cron install\` again after a change
# errors_after = 1       # failed checks in a row before a notice; raise it on a laptop
# remind_every = "24h"
# heartbeat_url = "https://hc.example/ping/YOUR-ID"   # lets an outside service notice a dead machine
`;
}

/** Writes a commented config, unless a config exists. */
export function init(home: Home): Promise<{ config: string; created: boolean }> {
  const { config } = home.files;
  return withStateLock(home, () => {
    const created = fs.lstatSync(config, { throwIfNoEntry: false }) === undefined;
    if (created) saving(config, () => home.world.disk.replace(config, configTemplate(home)));
    return { config, created };
  });
}
