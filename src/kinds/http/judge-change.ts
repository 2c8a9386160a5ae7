import { createHash } from 'node:crypto';
import {
  answerToChange,
  baselineOf,
  differenceFrom,
  preview,
  type Baseline,
  type ExtractedText,
} from '../../content/changes/baseline.js';
import { linesOf } from '../../content/changes/lines.js';
import type { Shape } from '../../content/changes/shape.js';
import type { Body } from '../../content/decode.js';
import type { Picked, Picking } from '../../content/pick.js';
import { EXTRACTION_VERSION, PDF_VERSION, read } from '../../content/read.js';
import { needsThread, offload } from '../../content/threads/offload.js';
import { tasks } from '../../content/threads/tasks.js';
import { digest } from '../../core/ids.js';
import { quoted } from '../../core/text.js';
import type { JsonObject } from '../../core/values.js';
import { linkTo } from '../../messages/links.js';
import { hasBounds } from '../bounds.js';
import { keysOf } from '../changed.js';
import type { Context } from '../kind.js';
import { PAGE_COMPARISON_KEYS, type Config } from './fields.js';
import type { Judged, Memory } from './memory.js';

// This file judges whether a page changed, and whether the page is still the same page at all.

/** A page as it was read for one watcher. `what` names the picked text in messages. */
export interface Page {
  config: Config;
  body: Body;
  picked: Picked;
  what: string;
  memory: Memory | undefined;
  context: Context<Config, Memory>;
}

export function pickingOf(config: Config): Picking {
  const { charset, selector, label, without, attribute, jq, line, require_text: proof, changed } = config;
  return {
    charset,
    selector,
    label,
    without,
    attribute,
    jq,
    line,
    proof,
    isNumber: hasBounds(config),
    isCompared: changed && config.pick === undefined,
  };
}

/** Describes a binary file by its size and hash, so that a change can still be detected. */
export function fingerprintOf({ bytes }: Body): string {
  const hash = createHash('sha256').update(bytes).digest('hex');
  return `a file of ${bytes.length} bytes, whose SHA-256 begins ${hash.slice(0, 16)}`;
}

function extractedFrom(
  { config, body, memory }: Page,
  picked: Picked,
  keys = keysOf(config, PAGE_COMPARISON_KEYS),
): ExtractedText {
  return {
    text: picked.compared ?? picked.text,
    keys,
    rules: { ...keys, noise: config.noise, isWrapped: picked.isPdf },
    version: picked.isPdf ? PDF_VERSION : EXTRACTION_VERSION,
    bare: picked.isPdf
      ? memory?.reading === EXTRACTION_VERSION
        ? picked.inFileOrder
        : fingerprintOf(body)
      : picked.text,
  };
}

function baselineIn(memory: Memory | undefined): Baseline | undefined {
  const { standIn: _standIn, lasting: _lasting, ...rest } = memory ?? {};
  return rest.digest === undefined ? undefined : (rest as Baseline);
}

export async function judgeChange(page: Page): Promise<Judged> {
  const { config, body, picked, what, memory, context } = page;
  async function under(keys: JsonObject): Promise<ExtractedText> {
    const picking = pickingOf({ ...config, line: undefined, without: undefined, ...keys });
    return extractedFrom(
      page,
      picked.lack || config.pick ? picked : await read(body, picking, context.signal),
      keys,
    );
  }
  const answer = await answerToChange(what, extractedFrom(page, picked), under, baselineIn(memory), context);
  const again = {
    yes: false,
    seen: `${what} is unchanged: ${preview(picked.compared ?? picked.text, context.home.secrets)}`,
    data: undefined,
  };
  // A binary file has no lines, so no difference is worth showing.
  if (answer.yes && picked.lack === 'binary')
    return {
      yes: true,
      fresh: true,
      seen: `${what} changed; it is now ${picked.text}`,
      memory: answer.memory,
      again,
    };
  return {
    ...answer,
    again,
    seen: answer.yes && picked.isMarkup && !picked.isPdf ? await withLinks(answer.seen, page) : answer.seen,
  };
}

/** Puts its address after each added line that is a link. */
async function withLinks(seen: string, { config, body, context }: Page): Promise<string> {
  const lines = linesOf(seen).flatMap((line) => (line.startsWith('+ ') ? line.slice(2) : []));
  if (lines.length === 0) return seen;
  const request = { body, charset: config.charset, url: config.url, lines };
  const size = body.bytes.length;
  const links = await (needsThread(size)
    ? offload('links', request, context.signal, size)
    : tasks.links(request));
  return seen.replace(/^\+ (.*)$/gm, (whole, line: string) =>
    [whole, linkTo(links.get(line), context.home.secrets.redact)].filter(Boolean).join(' '),
  );
}

/** Gives a maybe for another page in the watched page's place. The baseline stays, for when the watched page is back. */
export async function judgeStandIn(
  page: Page,
  { title, shape }: NonNullable<Picked['page']>,
): Promise<Judged> {
  const { config, picked, what, memory, context } = page;
  const { secrets } = context.home;
  // A captcha's title may hold a number that is new each time.
  const key = `another page ${digest(title.replace(/\d+/g, '0'))}`;
  const [before, extracted] = [baselineIn(memory), extractedFrom(page, picked)];
  const isNew = memory?.standIn?.key !== key;
  const whole = { ...extracted, rules: { whole_page: true } };
  const { change, data } = before && isNew ? await differenceFrom(before, whole, what, context) : {};
  const seen = `${what} shows another page${title && `, ${quoted(secrets.redact(title))}`}: ${preview(picked.text, secrets)}`;
  const maybe = {
    key,
    seen,
    data,
    why: 'a captcha, a login or a maintenance notice looks the same',
    fix: 'Open it in a browser. If that page is the news, run: watchers confirm ID',
  };
  const baseline = config.changed ? baselineOf(extracted, undefined, context.home) : {};
  const { known: _known, ...standIn } = { ...baseline, key, shape } as Baseline & {
    key: string;
    shape: Shape;
  };
  return { yes: false, seen, change, maybes: [maybe], memory: { ...memory, standIn } };
}
