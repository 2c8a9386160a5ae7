import { DAY, parseDuration, tryDuration } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { suggest } from '../../core/nearest.js';
import { quoted } from '../../core/text.js';
import type { MailAccount } from '../../home/config.js';
import type { Folder } from './folders.js';

export interface FollowUpFolder {
  folder: Folder;
  /** The reply to a mail in this folder is late after this many milliseconds. */
  after: number;
  /** The folder is a subfolder whose name is not a usable duration, so the account's default duration applies. */
  isMisnamed: boolean;
}

const isWithinMaxLifetime = (time: number | undefined): time is number =>
  Boolean(time && time < MAX_LIFE_DAYS * DAY);

/**
 * Finds the account's follow-up folder and its subfolders. Subfolders come first, so that their duration wins when a
 * mail is also in the parent folder.
 */
export function followUpFolders(
  listing: readonly Folder[],
  name: string,
  { follow_up: wanted = '', follow_up_after = '3d' }: MailAccount,
): FollowUpFolder[] {
  const defaultAfter = parseDuration(follow_up_after);
  if (!isWithinMaxLifetime(defaultAfter))
    throw new Problem(
      'config',
      `mail.${name}.follow_up_after is longer than a watcher lives`,
      `Make it less than ${MAX_LIFE_DAYS}d.`,
    );
  const top = wanted.toLowerCase();
  const subfolders = listing
    .filter(({ path, delimiter }) => delimiter && path.toLowerCase().startsWith(top + delimiter))
    .map((folder) => {
      const after = tryDuration(folder.path.split(folder.delimiter ?? '').at(-1) ?? '');
      return isWithinMaxLifetime(after)
        ? { folder, after, isMisnamed: false }
        : { folder, after: defaultAfter, isMisnamed: true };
    });
  const parents = listing.filter(({ path }) => path.toLowerCase() === top);
  if (subfolders.length + parents.length > 0)
    return [...subfolders, ...parents.map((folder) => ({ folder, after: defaultAfter, isMisnamed: false }))];
  const paths = listing.map(({ path }) => path);
  throw new Problem(
    'folder',
    `the mailbox has no folder ${quoted(wanted)}`,
    `Create it in your mail program, or correct mail.${name}.follow_up in config.toml. ${suggest(wanted, paths)}`,
  );
}
