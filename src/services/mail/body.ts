import type { MessageStructureObject } from 'imapflow';
import PostalMime from 'postal-mime';
import { readPage } from '../../content/html/read-page.js';
import { MAX_RESPONSE_BYTES, MIB } from '../../core/limits.js';
import { folded } from '../../core/text.js';
import { type Gesture, gestureIn } from './gestures.js';
import { bareId } from './mail.js';
import { repairWindows1252 } from './windows-1252.js';

const MAX_NESTING_DEPTH = 32;
const MAX_TEXT_PARTS = 100;
const MAX_MALFORMED_PART_BYTES = MIB;
const REPORT_PART = /delivery-status$|^(text\/rfc822|message\/(global|rfc822))-headers$/;

interface TextPart {
  /** The IMAP section name by which FETCH requests the part. */
  key: string;
  /** When this limit is set, only the first bytes of the part are fetched. */
  maxLength?: number;
  node: MessageStructureObject;
}

/** An outline holds what a mail's BODYSTRUCTURE reveals before any content is fetched. */
export interface Outline {
  parts: TextPart[];
  bytes: number;
  /** This list has the content type of every part. */
  types: string[];
  hasAttachment: boolean;
  gesture?: Gesture;
  /** These Message-IDs belong to the mails that are enclosed in this mail. */
  enclosedIds: string[];
  /** The enclosed mails are replies to these Message-IDs. */
  enclosedParents: string[];
  /** This phrase tells the user why some of the mail's text cannot be read. */
  unread?: string;
  /** Some parts are missing from the outline, so the mail may have an attachment even if `hasAttachment` is false. */
  isPartial?: boolean;
}

export interface Body extends Omit<Outline, 'parts' | 'bytes'> {
  /** The text of all parts is joined and case-folded here, for searching. */
  text: string;
  /** In a bounce, this text holds the machine-readable parts: the delivery status and the returned headers. */
  report: string;
  /** The main part is the first part that has any text. Its case and markup are kept. */
  main?: { content: string; isHtml: boolean };
}

/**
 * Detects a multipart whose boundary is missing or wrong. The server reports no content and no size for such a part,
 * although a mail program shows its text.
 */
function isMalformedMultipart({ type, childNodes = [] }: MessageStructureObject): boolean {
  return (
    type.startsWith('multipart/') &&
    childNodes.length <= 1 &&
    childNodes.every((child) => !child.size && !child.childNodes)
  );
}

function addText(outline: Outline, key: string, node: MessageStructureObject, limit?: number): void {
  const room = MAX_RESPONSE_BYTES - outline.bytes;
  const size = node.size ?? 0;
  if (outline.parts.length >= MAX_TEXT_PARTS) {
    outline.unread = `it has more than ${MAX_TEXT_PARTS} text parts`;
    return;
  }
  if (size > room) outline.unread = `its text is longer than ${MAX_RESPONSE_BYTES / MIB} MiB`;
  if (room > 0) outline.parts.push({ key, node, maxLength: size > room ? room : limit });
  outline.bytes += Math.min(size, room);
}

export function outlineOf(structure: MessageStructureObject | undefined, mayBeBounce = false): Outline {
  const outline: Outline = {
    parts: [],
    bytes: 0,
    types: [],
    hasAttachment: false,
    enclosedIds: [],
    enclosedParents: [],
  };
  const visit = (node: MessageStructureObject | undefined, above: MessageStructureObject[]) => {
    // imapflow omits a structure that is nested deeper than its own limit.
    if (!node || above.length > MAX_NESTING_DEPTH) {
      outline.unread = `its parts are nested more than ${MAX_NESTING_DEPTH} deep`;
      outline.isPartial = true;
      return;
    }
    const { type, disposition, childNodes } = node;
    const parent = above.at(-1);
    outline.types.push(type);
    if (/^multipart\/encrypted|pkcs7-mime$/.test(type)) outline.unread = 'it is encrypted';
    if (type.endsWith('-signature')) return;
    const enclosed = bareId(node.envelope?.messageId);
    if (enclosed) outline.enclosedIds.push(enclosed);
    const repliedTo = bareId(node.envelope?.inReplyTo);
    if (repliedTo) outline.enclosedParents.push(repliedTo);
    if (mayBeBounce && REPORT_PART.test(type)) addText(outline, node.part ?? 'text', node);
    if (disposition === 'attachment' && !type.startsWith('multipart/')) outline.hasAttachment = true;
    else if (isMalformedMultipart(node))
      addText(
        outline,
        node.part ?? 'text',
        { type: 'text/plain', size: MAX_MALFORMED_PART_BYTES },
        MAX_MALFORMED_PART_BYTES,
      );
    else if (childNodes) for (const child of childNodes) visit(child, [...above, node]);
    else if (type === 'text/plain' || type === 'text/html') {
      const isWholeBody = !parent || parent.type.startsWith('message/');
      addText(
        outline,
        isWholeBody ? (parent ? `${parent.part ?? 1}.text` : 'text') : (node.part ?? '1'),
        node,
      );
    } else {
      // A person does not regard a logo in a signature, a font or a style sheet as an attachment.
      const isDecoration =
        /^(image\/|font\/|text\/css)/.test(type) && above.some((each) => each.type === 'multipart/related');
      if (!isDecoration) outline.hasAttachment = true;
    }
  };
  visit(structure, []);
  return { ...outline, gesture: gestureIn(structure) };
}

async function decoded({ node }: TextPart, content: Buffer): Promise<NonNullable<Body['main']>> {
  const parameters = ['charset', 'format', 'delsp'].flatMap((name) => {
    const value = node.parameters?.[name];
    return value ? [`; ${name}=${JSON.stringify(value)}`] : [];
  });
  const head = `Content-Type: ${REPORT_PART.test(node.type) ? 'text/plain' : node.type}${parameters.join('')}\r\nContent-Transfer-Encoding: ${node.encoding ?? '8bit'}\r\n\r\n`;
  const { text = '', html } = await PostalMime.parse(Buffer.concat([Buffer.from(head), content]));
  return { content: html || text, isHtml: Boolean(html) };
}

/** Decodes the fetched parts, which `contents` holds by section name. Without `contents`, the body has no text. */
export async function bodyOf(
  { parts, bytes: _bytes, ...facts }: Outline,
  contents: Map<string, Buffer> | undefined,
  signal: AbortSignal,
): Promise<Body> {
  const texts: string[] = [];
  let report = '';
  let main: Body['main'];
  for (const part of parts) {
    const content = contents?.get(part.key);
    if (content?.length === MAX_MALFORMED_PART_BYTES && part.maxLength === MAX_MALFORMED_PART_BYTES)
      facts.unread = `it has a malformed part of more than ${MAX_MALFORMED_PART_BYTES / MIB} MiB`;
    try {
      if (!content) continue;
      const written = await decoded(part, content);
      if (REPORT_PART.test(part.node.type)) {
        report += `${written.content}\n\n`;
        continue;
      }
      const text = written.isHtml ? await readPage(written.content, signal) : written.content;
      texts.push(repairWindows1252(text));
      if (text.trim()) main ??= written;
    } catch {
      signal.throwIfAborted();
      facts.unread = 'its text cannot be decoded';
    }
  }
  return { ...facts, main, report, text: folded(texts.join('\n')) };
}
