import fs from 'node:fs';
import path from 'node:path';
import { systemPath } from '../../system/file-names.js';
import type { Context } from '../kind.js';
import type { FoundFile } from './find-files.js';

/**
 * The suffixes that browsers and other downloaders give to a file that they are still writing. Safari's
 * `.download` is a directory.
 */
export const PARTIAL =
  /\.(part|partial|filepart|crdownload|opdownload|download|aria2|!qb|!ut)$|\.download\//i;

function partialsIn(directory: string): string[] {
  try {
    return fs.readdirSync(directory).filter((name) => PARTIAL.test(name));
  } catch {
    // A directory may let us reach its files and not list them.
    return [];
  }
}

/**
 * Finds the sign that a file is still being downloaded: aria2's control file, or the partial file beside an
 * empty placeholder.
 */
export function partialDownloadOf(
  { file, stats }: FoundFile,
  context: Pick<Context, 'shared'>,
): string | undefined {
  const control = `${path.resolve(file)}.aria2`;
  if (fs.existsSync(systemPath(control))) return control;
  if (stats.size > 0 || !stats.isFile()) return undefined;
  const { dir, base, ext } = path.parse(file);
  const partial = context
    .shared(`partials:${dir}`, () => partialsIn(dir))
    .find((name) => {
      const finished = name.replace(PARTIAL, '');
      // Firefox puts some random letters before the extension: report.Xy3_aB1c.pdf.part.
      return (
        finished === base ||
        (finished.endsWith(ext) && finished.replace(/\.[\w-]{6,10}(?=\.|$)/, '') === base)
      );
    });
  return partial && path.join(dir, partial);
}
