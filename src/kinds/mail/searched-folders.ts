import { hopeless, Problem } from '../../core/errors.js';
import { suggest } from '../../core/nearest.js';
import { quoted } from '../../core/text.js';
import { type Folder, folderNamed, holdsOwnMail, receivingFolders } from '../../services/mail/folders.js';

interface FolderSelection {
  folders: Folder[];
  /** A named folder is missing or unusable. The folders in `folders` are still searched. */
  problem?: Problem;
  warning?: string;
}

const receivingFoldersCache = new WeakMap<readonly Folder[], Folder[]>();

export function searchedFolders(listing: readonly Folder[], names: string[] | undefined): FolderSelection {
  if (!names) {
    const folders = receivingFoldersCache.get(listing) ?? receivingFolders(listing);
    receivingFoldersCache.set(listing, folders);
    return { folders };
  }
  const named = [...new Set(names.flatMap((name) => folderNamed(listing, name) ?? []))];
  const folders = named.filter((folder) => !holdsOwnMail(folder));
  const missing = names.find((name) => !folderNamed(listing, name));
  if (missing !== undefined) {
    const fix = suggest(
      missing,
      listing.map(({ path }) => path),
    );
    return { folders, problem: new Problem('folder', `the mailbox has no folder ${quoted(missing)}`, fix) };
  }
  if (folders.length === named.length) return { folders };
  const own = named.filter(holdsOwnMail).map(({ path }) => quoted(path));
  const detail = `your own mail never matches, so nothing is searched in ${own.join(' or ')}`;
  if (folders.length > 0) return { folders, warning: detail };
  const problem = hopeless('folder', detail, 'Name a folder that mail arrives in, or leave folders out.');
  return { folders, problem };
}
