import { getDocumentProxy } from 'unpdf';
import { plain } from '../core/text.js';
import { tidyLines } from './html/page-text.js';

const MOST_PDF_PAGES = 200;

export type PdfText = { text: string } | { fault: string };

/** A PDF ends with this mark. The library would read a file that is cut off as one with fewer pages. */
const isWhole = (bytes: Uint8Array) => Buffer.from(bytes.subarray(-4096)).includes('%%EOF');

/** Reads a PDF's text. A scan has none. */
export async function readPdf(bytes: Uint8Array): Promise<PdfText> {
  if (!isWhole(bytes)) return { fault: 'is cut off' };
  try {
    // The library takes over the memory that it is given, so it gets a copy.
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    try {
      if (pdf.numPages > MOST_PDF_PAGES)
        return { fault: `has ${pdf.numPages} pages, and the limit is ${MOST_PDF_PAGES}` };
      let text = '';
      for (let number = 1; number <= pdf.numPages; number++) {
        const page = await pdf.getPage(number);
        const { items } = await page.getTextContent();
        text += `${items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')}\n`;
        page.cleanup();
      }
      return { text: tidyLines(plain(text)) };
    } finally {
      await pdf.loadingTask.destroy();
    }
  } catch (error) {
    return {
      fault: (error as Error).name === 'PasswordException' ? 'is encrypted with a password' : 'is damaged',
    };
  }
}
