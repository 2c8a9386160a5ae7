import vm from 'node:vm';
import EmailReplyParser from 'email-reply-parser';
import { visibleText } from '../../content/html/page-text.js';
import { SECOND } from '../../core/duration.js';
import type { Body } from './body.js';
import { repairWindows1252 } from './windows-1252.js';

const MAX_HTML_LENGTH = 200_000;
const MAX_TEXT_LENGTH = 20_000;

/**
 * Converts HTML to the plain text that email-reply-parser expects, where a quote begins with ">" and an empty line
 * precedes the quote's heading.
 */
function asPlainText(html: string): string {
  const marked = html.slice(0, MAX_HTML_LENGTH).replace(/<blockquote\b/gi, '<p>&gt;</p><blockquote hidden ');
  return visibleText(marked).replaceAll('\n', '\n\n');
}

/** Returns the text that the mail's author wrote, without quoted mail or a signature. */
export function newText({ main }: Body): string {
  if (!main) return '';
  const parse = () => {
    const text = main.isHtml ? asPlainText(main.content) : main.content;
    return new EmailReplyParser().parseReply(repairWindows1252(text.slice(0, MAX_TEXT_LENGTH))).trim();
  };
  try {
    // The parser's regular expressions can backtrack for hours on a crafted line, and only a vm timeout can interrupt
    // them.
    return vm.runInNewContext('parse()', { parse }, { timeout: 2 * SECOND }) as string;
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return '';
    throw error;
  }
}
