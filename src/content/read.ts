import { blamingKey, hopeless, Problem } from '../core/errors.js';
import { cut, oneLine, quoted } from '../core/text.js';
import type { Body } from './decode.js';
import type { Picked, Picking } from './pick.js';
import { needsThread, offload } from './threads/offload.js';

/** The version of the text extraction for pages. Raise it whenever the same bytes would give a different text. */
export const EXTRACTION_VERSION = 4;
/** The same for PDFs, which were read under the version of pages up to 4. */
export const PDF_VERSION = 5;

const WRONG_PAGE =
  'Open it in a browser: it may be a login or captcha, it may have been redesigned, or it may need JavaScript.';
export const NAME_THE_CHARSET = 'If it declares no encoding, name one with charset, such as windows-1252.';

/**
 * Decodes a body and picks its text. Work that may be slow runs in a worker thread, so that other checks are
 * not blocked.
 */
export async function read(body: Body, picking: Picking, signal: AbortSignal): Promise<Picked> {
  const size = body.bytes.length;
  // A PDF unpacks to many times its size, so it waits its turn as a large page does.
  if (/pdf/i.test(body.contentType) || Buffer.from(body.bytes.subarray(0, 1024)).includes('%PDF-'))
    return offload('pick', { body, picking }, signal, Infinity);
  if (needsThread(size) || (picking.jq ?? picking.selector ?? picking.without) !== undefined)
    return offload('pick', { body, picking }, signal, size);
  return (await import('./pick.js')).pick(body, picking);
}

const KEY_AT_FAULT: Record<string, string | undefined> = {
  no_proof: 'require_text',
  no_element: 'selector',
  no_attribute: 'attribute',
  empty: 'selector',
  hidden: 'selector',
  other_label: 'label',
  no_line: 'line',
  all_left_out: 'without',
  jq_failed: 'jq',
  jq_missing: 'jq',
};

function jqProblem(error: string, where: string): Problem {
  return new Problem(
    'jq',
    `jq failed on the answer from ${where}: ${cut(oneLine(error), 1000)}`,
    error.includes('cannot be ordered against')
      ? 'For a number that comes as text, use below or above, or convert it: (.price | tonumber) < 40'
      : 'Check that the answer is the JSON that the filter expects, and not a login page.',
  );
}

/**
 * Explains why a body gave no text to judge. A page that may be the wrong one is a problem, never an absence
 * or a change.
 */
export function problemWith(...asked: Parameters<typeof explainLack>): Problem | undefined {
  const problem = explainLack(...asked);
  const key = KEY_AT_FAULT[asked[0].lack ?? ''];
  return problem && key ? blamingKey(key, problem) : problem;
}

function explainLack(
  { lack, error = '', isGarbled }: Picked,
  { selector, attribute, proof, line, label }: Picking,
  where: string,
  redact: (text: string) => string,
): Problem | undefined {
  const wrongPage = (detail: string, fix = WRONG_PAGE) => new Problem('wrong_page', detail, fix);
  const picks = `what the selector ${quoted(selector)} picks at ${where}`;
  switch (lack) {
    case 'no_body':
      return wrongPage(`${where} answered with an empty body`);
    case 'no_text':
      return wrongPage(`${where} has no visible text`);
    case 'no_proof':
      return wrongPage(
        `${where} lacks ${quoted(proof)}, so it may not be the right page`,
        isGarbled ? NAME_THE_CHARSET : WRONG_PAGE,
      );
    case 'no_element':
      return wrongPage(
        `nothing at ${where} fits the selector ${quoted(selector)}`,
        /\btbody\b/i.test(selector ?? '')
          ? `A browser adds a tbody that the page may lack: try without it. ${WRONG_PAGE}`
          : `${WRONG_PAGE} To choose the part by its words: watchers edit ID --pick WORDS`,
      );
    case 'no_attribute':
      return wrongPage(
        `${picks} has no attribute ${quoted(attribute)}`,
        "Look for the attribute's name in the page's source.",
      );
    case 'empty':
    case 'hidden':
      return wrongPage(
        `${picks} ${lack === 'empty' ? 'has no text' : 'is hidden'}`,
        'If the value is in an attribute, name it with attribute. If a script fills or shows it, it needs render, or watch the JSON that the page loads.',
      );
    case 'other_label':
      return wrongPage(
        `${picks} now stands after ${quoted(redact(error))}, and not after ${quoted(label)}`,
        'The page has been rearranged. Choose the part again: watchers edit ID --pick WORDS',
      );
    case 'no_line':
      return hopeless('wrong_page', `no line at ${where} holds ${quoted(line)}`, WRONG_PAGE);
    case 'all_left_out':
      return hopeless('wrong_page', `without leaves no text of ${where}`, 'Leave less out.');
    case 'bad_pdf':
      return new Problem(
        'pdf',
        `the PDF at ${where} ${error}`,
        'Open it to see. A shell watcher with changed can compare any file by its checksum.',
      );
    case 'binary':
      return new Problem(
        'not_text',
        `${where} is not text, but a scan, an image or another binary file`,
        'Watch it with changed alone, or have a shell watcher turn it into text.',
      );
    case 'jq_failed':
      return jqProblem(redact(error), where);
    case 'jq_missing':
      return new Problem(
        'jq',
        `the filter is true only because ${error} is null or missing at ${where}`,
        `Look whether the answer is an error message. If that is what you are waiting for, say so: ${error} == null`,
      );
    default:
      return undefined;
  }
}
