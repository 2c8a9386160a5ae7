import type { ListResponse } from 'imapflow';
import type { Connection } from './connection.js';

export interface Folder {
  path: string;
  /** This character separates a subfolder's name from its parent's name. */
  delimiter?: string;
  /** The folder's role is written as an RFC 6154 attribute, such as `\Sent`. */
  specialUse: string | undefined;
  /** Only a server with the LIST-STATUS extension reports a status. */
  status: ListResponse['status'];
}

const SPECIAL_USES = ['\\All', '\\Archive', '\\Drafts', '\\Flagged', '\\Junk', '\\Sent', '\\Trash'];

/** imapflow gives each role to one folder only, but two mail programs may each have made a folder for that role. */
const USUAL_NAMES = Object.entries({
  '\\Sent': /^sent( items| mail| messages)?$/i,
  '\\Drafts': /^drafts?$/i,
  '\\Junk': /^(spam|junk( e-?mail)?)$/i,
  '\\Trash': /^(trash|deleted (items|messages))$/i,
});

const hasFlag = ({ flags }: ListResponse, flag: string) =>
  [...flags].some((each) => each.toLowerCase() === flag.toLowerCase());
const isSelectable = (folder: ListResponse) =>
  !hasFlag(folder, '\\Noselect') && !hasFlag(folder, '\\NonExistent');
const flaggedUse = (folder: ListResponse) => SPECIAL_USES.find((use) => hasFlag(folder, use));

/** Guesses a role from the folder's name. A nested folder such as "Clients/Drafts" is an ordinary folder. */
function guessedUse({ name, parentPath, specialUse }: ListResponse): string | undefined {
  if (!['', 'INBOX'].includes(parentPath)) return undefined;
  const use = specialUse ?? USUAL_NAMES.find(([, pattern]) => pattern.test(name))?.[0];
  // A wrong guess of All Mail would exclude most other folders from the search.
  return use === '\\All' ? undefined : use;
}

async function selectableFolders(client: Connection): Promise<ListResponse[]> {
  // Without LIST-STATUS, imapflow would ask for each folder's status in turn before returning anything. With hundreds of
  // folders, every check could then time out with nothing read.
  const statusQuery = client.capabilities.has('LIST-STATUS')
    ? { messages: true, uidNext: true, uidValidity: true }
    : undefined;
  const listing = await client.checked(client.list({ statusQuery }));
  if (listing.every((folder) => isSelectable(folder) || !folder.subscribed))
    return listing.filter(isSelectable);
  // imapflow merges in the flags from LSUB, where \Noselect may only mean that a parent folder is not subscribed.
  const plainListing = await client.checked(client.list({ listOnly: true }));
  const paths = new Set(plainListing.filter(isSelectable).map(({ path }) => path));
  return listing.filter(({ path }) => paths.has(path));
}

/** Lists every folder that can be opened, with the inbox first. */
export async function listFolders(client: Connection): Promise<Folder[]> {
  const listing = await selectableFolders(client);
  const flaggedUses = new Set(listing.map(flaggedUse));
  const folders = listing.map((folder): Folder => {
    const { path, delimiter, status } = folder;
    // A name decides a role only if the server has flagged no folder with that role.
    const guess = guessedUse(folder);
    return {
      path,
      delimiter,
      status,
      specialUse: flaggedUse(folder) ?? (flaggedUses.has(guess) ? undefined : guess),
    };
  });
  const inbox = folders.find(({ path }) => path === 'INBOX');
  return [
    inbox ?? { path: 'INBOX', specialUse: undefined, status: undefined },
    ...folders.filter((folder) => folder !== inbox),
  ];
}

export function holdsOwnMail({ specialUse }: Folder): boolean {
  return specialUse === '\\Sent' || specialUse === '\\Drafts';
}

/**
 * Selects the folders that can hold received mail. On a server with All Mail, most other folders are only labels on the
 * same mail.
 */
export function receivingFolders(folders: readonly Folder[]): Folder[] {
  if (!folders.some(({ specialUse }) => specialUse === '\\All'))
    return folders.filter((folder) => !holdsOwnMail(folder));
  return folders.filter(
    ({ path, specialUse = '' }) => path === 'INBOX' || ['\\All', '\\Junk', '\\Trash'].includes(specialUse),
  );
}

export function folderNamed(folders: readonly Folder[], name: string): Folder | undefined {
  return (
    folders.find(({ path }) => path === name) ??
    folders.find(({ path }) => path.toLowerCase() === name.toLowerCase())
  );
}
