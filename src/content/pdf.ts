import { getDocumentProxy } from 'unpdf';
import { oneLine, plain } from '../core/text.js';
import { linesOf } from './changes/lines.js';
import { tidyLines } from './html/page-text.js';
import { DIVIDED, linesOfPage, type TextBox } from './pdf-layout.js';

const MOST_PDF_PAGES = 200;

/** `spelledOut` also has each word that was divided at a line's end with its hyphen, which may be the word's own. */
export type PdfText = { text: string; spelledOut?: string; inFileOrder: string } | { fault: string };

/** A PDF ends with this mark. The library would read a file that is cut off as one with fewer pages. */
const isWhole = (bytes: Uint8Array) => Buffer.from(bytes.subarray(-4096)).includes('%%EOF');

/** The parts of an annotation that are read. Only a form's field has a value. */
interface Field {
  rect: number[];
  fieldValue?: string | string[] | null;
  exportValue?: string;
  buttonValue?: string;
  checkBox?: boolean;
  radioButton?: boolean;
  hidden?: boolean;
  password?: boolean;
}

function valueOf({
  fieldValue,
  exportValue,
  buttonValue,
  checkBox,
  radioButton,
  hidden,
  password,
}: Field): string {
  if (hidden || password) return '';
  if (checkBox || radioButton) return fieldValue === (exportValue ?? buttonValue) ? '[x]' : '[ ]';
  return oneLine([fieldValue ?? ''].flat().join(', '));
}

/** Reads a PDF's text. A scan has none. */
export async function readPdf(bytes: Uint8Array): Promise<PdfText> {
  if (!isWhole(bytes)) return { fault: 'is cut off' };
  try {
    let lacksCharacterMap = false;
    // Without the character map that it asks for here, the library leaves that font's text out in silence.
    class BinaryDataFactory {
      fetch({ kind }: { kind: string }) {
        lacksCharacterMap ||= kind === 'cMapUrl';
        return Promise.reject(new Error('not installed'));
      }
    }
    // The library takes over the memory that it is given, so it gets a copy.
    const pdf = await getDocumentProxy(new Uint8Array(bytes), {
      verbosity: 0,
      BinaryDataFactory,
      useWorkerFetch: false,
    });
    try {
      if (pdf.numPages > MOST_PDF_PAGES)
        return { fault: `has ${pdf.numPages} pages, and the limit is ${MOST_PDF_PAGES}` };
      let [laidOut, inFileOrder] = ['', ''];
      for (let number = 1; number <= pdf.numPages; number++) {
        const page = await pdf.getPage(number);
        const items = (await page.getTextContent()).items.filter((item) => 'str' in item);
        inFileOrder += `${items.map((item) => item.str + (item.hasEOL ? '\n' : '')).join('')}\n`;
        const viewport = page.getViewport({ scale: 1 });
        const piece = (text: string, left: number, base: number, width: number, size: number): TextBox[] => {
          const [x = 0, y = 0] = viewport.convertToViewportPoint(left, base) as number[];
          return text.trim() ? [{ text: text.trim(), x, y, width, size: size || 10 }] : [];
        };
        const fields = ((await page.getAnnotations()) as Field[]).flatMap((field) => {
          const [left = 0, bottom = 0, right = 0, top = 0] = field.rect;
          return piece(valueOf(field), left + 2, (bottom + top) / 2 - 4, right - left, 10);
        });
        const texts = items.flatMap(({ str, transform, width, height }) =>
          piece(str, Number(transform[4]), Number(transform[5]), width, height),
        );
        laidOut += `${linesOfPage([...texts, ...fields]).join('\n')}\n`;
        page.cleanup();
      }
      const unreadable = laidOut.match(/[\0\ufffd]/g)?.length ?? 0;
      if (lacksCharacterMap || unreadable > laidOut.length / 20)
        return { fault: 'has text in a font that cannot be read' };
      const tidy = (text: string, hyphen = '') => tidyLines(plain(text.replaceAll(DIVIDED, hyphen)));
      const hyphenated = linesOf(laidOut).filter((line) => line.includes(DIVIDED));
      const text = tidy(laidOut);
      return {
        text,
        spelledOut: hyphenated.length > 0 ? `${text}\n${tidy(hyphenated.join('\n'), '-')}` : undefined,
        inFileOrder: tidy(inFileOrder),
      };
    } finally {
      await pdf.loadingTask.destroy();
    }
  } catch (error) {
    return {
      fault: (error as Error).name === 'PasswordException' ? 'is encrypted with a password' : 'is damaged',
    };
  }
}
