import type { RenderedMessage } from '../../messages/rendered.js';
import { parseWebUrl } from '../../system/http.js';

/**
 * This pattern matches a URL. Trailing punctuation and an unmatched closing bracket belong to the surrounding sentence.
 */
const LINK = /(https?:\/\/(?:[^\s<>"“”()]|\([^\s<>"()]*\))*(?:[^\s<>"“”().,:;!?'\]]|\([^\s<>"()]*\)))/;

// Some mail programs drop style sheets, so every style except the dark-mode colours is inline.
const DARK =
  '@media (prefers-color-scheme: dark) { body { background: #16181c !important; color: #e8eaed !important } ' +
  'a { color: #8ab4f8 !important } .aside { color: #a8adb5 !important; border-color: #3c4046 !important } }';
const BODY =
  'margin:0;padding:20px 16px;background:#fff;color:#1f2328;' +
  'font:16px/1.5 -apple-system,BlinkMacSystemFont,Segoe UI,Roboto,Helvetica,Arial,sans-serif';
const ASIDE = 'margin:20px 0 0;padding-top:12px;border-top:1px solid #d8dce1;color:#59636e;font-size:14px';

const escaped = (text: string) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * Escapes text and turns its URLs into links. Each link shows its own URL, so watched text cannot give a link a false
 * label.
 */
function linked(text: string): string {
  const piece = (part: string, index: number) =>
    index % 2 === 1 && parseWebUrl(part) && !part.includes('…')
      ? `<a href="${escaped(part)}" style="color:#0b57d0">${escaped(part)}</a>`
      : escaped(part);
  return text.split(LINK).map(piece).join('').replaceAll('\n', '<br>');
}

/** Renders one paragraph. An indented line continues the line above. */
function paragraph(text: string): string {
  const [, label, rest = text] = /^(Seen|Link): (.*)$/s.exec(text) ?? [];
  const heading = label ? `<span class="aside" style="color:#59636e;font-size:14px">${label}</span><br>` : '';
  return `<p style="margin:0 0 12px">${heading}${linked(rest.replace(/\n +/g, '\n'))}</p>`;
}

/** Renders the mail's plain text as HTML. The lines in `closing` tell the user how to act on the message. */
export function htmlPart({ title: subject }: RenderedMessage, text: string, closing: string[]): string {
  // The subject is removed from the start of the text, because the heading already shows the subject.
  const rest = text.startsWith(`${subject}: `) ? text.slice(subject.length + 2) : text;
  return [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta name="color-scheme" content="light dark"><title>${escaped(subject)}</title><style>${DARK}</style></head>`,
    `<body style="${BODY}"><div style="max-width:600px;margin:0 auto;overflow-wrap:anywhere;word-break:break-word">`,
    `<h1 style="margin:0 0 12px;font-size:20px;line-height:1.3">${escaped(subject)}</h1>`,
    ...rest
      .split(/\n(?! )/)
      .filter((each) => each !== subject)
      .map(paragraph),
    closing.length > 0 ? `<p class="aside" style="${ASIDE}">${closing.map(escaped).join('<br>')}</p>` : '',
    '</div></body></html>',
  ].join('\n');
}
