import { preview } from '../../content/changes/baseline.js';
import type { Body } from '../../content/decode.js';
import { matchingLine } from '../../content/matching/lines.js';
import { findWords, holds } from '../../content/matching/words.js';
import { NAME_THE_CHARSET, problemWith, read } from '../../content/read.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { cut, folded, quoted } from '../../core/text.js';
import { hasBounds } from '../bounds.js';
import type { Context } from '../kind.js';
import { judgePicked } from '../picking.js';
import { answerToBounds } from '../threshold.js';
import { placeOf } from './address.js';
import type { Config } from './fields.js';
import { fingerprintOf, judgeChange, judgeStandIn, pickingOf, type Page } from './judge-change.js';
import { answerToNull, refuseForwarding } from './lost-page.js';
import type { Judged, Memory } from './memory.js';

const MOST_REMEMBERED = 200;

function verdict({ config, picked, what, context }: Page, found: boolean, line?: string): Judged {
  const { text: words, match, absent = false } = config;
  const wanted = words ?? match ?? '';
  if (absent && !found && picked.isGarbled && /[^ -~]/.test(wanted))
    throw new Problem(
      'not_text',
      `${what} has bytes that do not decode, and ${quoted(wanted)} may be among them`,
      NAME_THE_CHARSET,
    );
  const start =
    line === undefined
      ? `; it reads: ${preview(picked.spelledOut ?? picked.text, context.home.secrets)}`
      : `: ${line}`;
  const isShown = line !== undefined || !found || (config.selector ?? config.jq ?? config.pick) !== undefined;
  return {
    yes: found !== absent,
    seen: `${what} ${found ? 'has' : 'does not have'} ${quoted(wanted)}${isShown ? start : ''}`,
  };
}

/**
 * Gives a hint if the words are in the page's source but not in its visible text, since a script may show
 * them in a browser.
 */
function whyUnseen({ config, picked, body: { bytes } }: Page, words: string): string | undefined {
  if (!picked.isMarkup || picked.isPdf || config.render || config.selector !== undefined) return undefined;
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return source.includes(`>${words}`) || source.includes(`"${words}`)
    ? `Its source has ${quoted(words)}, but not its visible text. If a browser shows that, it needs render.`
    : undefined;
}

function judgeWords(page: Page, words: string): Judged {
  const { config, picked, what, memory, context } = page;
  if (config.absent) return verdict(page, holds(picked, words));
  const { found, nearMisses } = findWords(picked, words, { asserted: true });
  // "10 left" and "20 left" are the same near miss.
  const keyOf = (word: string) => digest(word.replace(/\d[\d.,']*/g, '0'));
  const known = memory?.nearMisses ?? nearMisses.map(keyOf);
  const fresh =
    known.length < MOST_REMEMBERED ? nearMisses.filter((word) => !known.includes(keyOf(word))) : [];
  const answer = {
    ...verdict(page, found),
    memory: { nearMisses: [...new Set([...known, ...fresh.map(keyOf)])] },
  };
  if (nearMisses.length === 0) return found ? answer : { ...answer, nearMiss: whyUnseen(page, words) };

  // Near misses are in lower case, where a secret could not be redacted. So only those also found in the
  // redacted text are named.
  const { redact } = context.home.secrets;
  const showable = findWords({ text: redact(picked.spelledOut ?? picked.text) }, words, {
    asserted: true,
  }).nearMisses;
  const describe = (among: string[]) => {
    const named = among.filter((word) => showable.includes(word)).slice(0, 3);
    return `${named.map(quoted).join(', ') || 'a longer word'}, but not the word ${quoted(words)}`;
  };
  const maybe = {
    key: fresh.map(keyOf).join(' '),
    seen: `${what} now has ${describe(fresh)}`,
    why: fresh.some((word) => word.split(' ').length > words.split(' ').length)
      ? 'the words around it may deny it or put it off'
      : 'only part of a word or phrase fits; to count that, use match instead of text',
  };
  return {
    ...answer,
    nearMiss: `Has ${describe(nearMisses)}`,
    ...(fresh.length > 0 && { maybes: [maybe] }),
  };
}

async function judgePattern(page: Page, pattern: string): Promise<Judged> {
  const { picked, context } = page;
  const lineIn = (text: string) => matchingLine(pattern, text, context.signal, context.home.secrets.redact);
  const line =
    (picked.spelledOut === undefined ? undefined : await lineIn(picked.spelledOut)) ??
    (await lineIn(picked.text));
  return verdict(page, line !== undefined, line);
}

function judgeNumber({ config, picked, what, memory, context }: Page): Judged {
  const { url, selector, attribute, jq } = config;
  const measured = {
    text: picked.text,
    notation: picked.isMarkup ? 'any' : 'point',
    what,
    source: digest(JSON.stringify([url, selector, attribute, jq])),
    fix: 'Pick the number alone, with selector or jq. If it was there before, open the page in a browser.',
  } as const;
  const { sort, ...answer } = answerToBounds(
    config,
    { ...measured, formerSort: memory?.sort },
    context.home.secrets,
  );
  return { ...answer, memory: { sort } };
}

function judgeText(page: Page): Judged | Promise<Judged> {
  const { config, picked, what, context } = page;
  // An entry that was written by hand may have a pick and no condition.
  if (config.changed || (config.pick && !hasBounds(config) && !(config.text ?? config.match)))
    return judgeChange(page);
  if (hasBounds(config)) return judgeNumber(page);
  if (config.text !== undefined) return judgeWords(page, config.text);
  if (config.match !== undefined) return judgePattern(page, config.match);
  return { yes: !picked.isFalse, seen: `${what} is ${preview(picked.text, context.home.secrets)}` };
}

/** A cell is a line of its own, so whoever picks a row's name would never hear of the rest of that row. */
async function rowWarning(pick: string, { config, body, context }: Page): Promise<string | undefined> {
  const { text } = await read(body, { charset: config.charset, line: pick }, context.signal);
  const [name = '', ...cells] = text.split(' | ');
  return cells.length > 0 && folded(name).includes(folded(pick))
    ? `Only the cell ${quoted(pick)} is followed. For its whole row, give those words as line in the place of pick.`
    : undefined;
}

/** Reads a body and answers the watcher's question about it. */
export async function judgeBody(
  config: Config,
  body: Body,
  memory: Memory | undefined,
  context: Context<Config, Memory>,
): Promise<Judged> {
  const { jq, selector, changed, absent } = config;
  const { redact } = context.home.secrets;
  const where = shownUrl(new URL(config.url));
  const picking = pickingOf(config);
  // Words that prove the right page leave no doubt about which page this is.
  const former =
    (changed || absent) && (picking.proof ?? config.pick) === undefined
      ? { shape: memory?.shape }
      : undefined;
  const picked = await read(body, { ...picking, former }, context.signal);
  const part = jq ?? (config.label ? `the part after ${quoted(config.label)}` : selector);
  const what = part === undefined ? where : `${part} at ${where}`;
  if (picked.lack === 'null') return answerToNull(`${jq}`, where, memory, context.now);

  const problem = problemWith(picked, picking, where, redact);
  const isFile =
    picked.lack === 'binary' &&
    changed &&
    (jq ?? selector ?? picking.proof ?? config.line ?? config.match ?? config.pick) === undefined;
  // A hidden element may become visible later. It may only be waiting for a script, so it does not count as absent.
  const isOutOfView = picked.lack === 'hidden' && !absent && !hasBounds(config);
  // A part that leaves a page which is still there may be the news, so it is told apart from an outage.
  if (
    picked.lack === 'no_element' &&
    memory?.shape &&
    picked.page?.shape.title === memory.shape.title &&
    !picked.page.isAnother
  )
    throw new Problem(
      'part_gone',
      `nothing at ${where} fits the selector ${quoted(selector)} any more, though the page is still there`,
      'Open it: that may be the change that you wait for. To choose another part: watchers edit ID --pick WORDS',
    );
  if (problem && !isFile && !isOutOfView) throw problem;
  if (isFile) picked.text = fingerprintOf(body);

  const page = { config, body, picked, what, memory, context };
  const ofLine = (text: string) => judgeText({ ...page, picked: { text, isMarkup: picked.isMarkup } });
  const answer: Judged =
    config.pick === undefined
      ? await judgeText(page)
      : await judgePicked(
          {
            config: { ...config, pick: config.pick },
            text: picked.text,
            where,
            isNumber: hasBounds(config),
            memory,
            context,
          },
          ofLine,
        );
  if (context.arming) answer.named = { place: placeOf(config.url), name: picked.name };
  if (!answer.yes || absent || changed) refuseForwarding(picked, new URL(config.url));
  if (picked.page?.isAnother && (answer.yes || answer.change)) return judgeStandIn(page, picked.page);
  if (former) answer.memory = { ...answer.memory, shape: picked.page?.shape };
  if (picked.missing && !answer.yes && !changed && memory?.hadValue)
    return answerToNull(picked.missing, where, memory, context.now);
  if (jq !== undefined && !picked.missing)
    answer.memory = { ...answer.memory, hadValue: true, missingSince: undefined };
  const data = {
    ...answer.data,
    url: where,
    ...(jq !== undefined && { value: cut(redact(picked.text), 2000) }),
  };
  if (problem && isOutOfView) return { nearMiss: problem.message, ...answer, data };
  const warning = picked.isGarbled
    ? `${what} has bytes that do not decode. ${NAME_THE_CHARSET}`
    : context.arming && picked.missing
      ? `${picked.missing} has no value at ${where} now. If it should have, check its spelling.`
      : context.arming && config.pick && changed && !config.near && picked.isMarkup
        ? await rowWarning(config.pick, page)
        : picked.unused &&
          `without ${quoted(picked.unused)} picks nothing now. It takes a CSS selector; for words, use ignore.`;
  return { ...answer, data, ...(warning && { warning }) };
}
