// `pick` follows one line of a page, a PDF or a command's output.

import { linesOf } from '../content/changes/lines.js';
import {
  amountMeant,
  amountsIn,
  choiceFor,
  holdingAfter,
  linesNamed,
  linesWith,
  type PickWords,
} from '../content/follow/choose.js';
import {
  findPlace,
  isAsBefore,
  learnPlace,
  LineIndex,
  nearLine,
  type Span,
} from '../content/follow/place.js';
import { SOLD_OUT, type Price } from '../content/prices/written-price.js';
import { blamingKey, hopeless, type Candidate, type Problem } from '../core/errors.js';
import { digest } from '../core/ids.js';
import type { Maybe } from '../core/phase.js';
import { cut, folded, quoted } from '../core/text.js';
import { canonicalJson, type JsonObject } from '../core/values.js';
import type { Answer, Context } from './kind.js';
import type { PickMemory } from './pick-fields.js';

const MOST_CHOICES = 10;
/** These words put off what the user waits for. */
const PUTS_OFF =
  /\b(soon|shortly|coming|expected|restocking|notify|e-?mail me|waitlist|back-?order(ed)?|bald|demnächst|bientôt|próximamente)\b/i;

interface Following {
  config: PickWords & JsonObject;
  text: string;
  /** Names the page or the command. */
  where: string;
  /** The line's number is what is watched. */
  isNumber: boolean;
  memory: PickMemory | undefined;
  context: Pick<Context, 'home' | 'arming'>;
}

function whyNotFound(
  { config: { pick, near }, where, isNumber, context }: Following,
  page: LineIndex,
  holding: number[],
): Problem {
  const { redact } = context.home.secrets;
  const refusal = (detail: string, fix: string) => blamingKey('pick', hopeless('pick', redact(detail), fix));
  if (holding.length === 0)
    return refusal(
      `${where} does not show ${quoted(pick)}`,
      'Give pick what it shows now. If a script writes that, add render.',
    );
  const named = near === undefined ? [] : linesNamed(page.texts, near);
  const question =
    near === undefined
      ? `shows ${quoted(pick)} in several places`
      : named.length > 1
        ? `has ${quoted(near)} in several lines`
        : `has no ${quoted(pick)} after ${quoted(near)}`;
  const choices = holding.slice(0, MOST_CHOICES).flatMap((at): Candidate[] => {
    const config = choiceFor(page, at, pick, isNumber);
    const about = `${quoted(cut(page.texts[at] ?? '', 100))}${config?.near ? `, after ${quoted(config.near)}` : ''}`;
    const shown = [about, config?.pick, config?.near].join('\n');
    return config && shown === redact(shown) ? [{ about, config: { ...config } }] : [];
  });
  return Object.assign(
    refusal(`${where} ${question}`, 'Name a line before the one that you mean, with near.'),
    { choices },
  );
}

export interface Followed {
  /** The line as it reads now, which is empty if it has gone. It is undefined if its place is lost. */
  text?: string;
  /** The picked amount, if the line holds several. */
  price?: Price;
  maybe?: Maybe;
  lasting: PickMemory['lasting'];
}

/** Why a line's new words may not be the awaited news. */
function doubtAboutWords(text: string, { config, isNumber }: Following): string | undefined {
  const { pick, text: awaited } = config;
  const isUnforeseen =
    typeof awaited === 'string' &&
    !config.absent &&
    [pick, awaited].every((words) => !folded(text).includes(folded(words))) &&
    !SOLD_OUT.test(text);
  if (isUnforeseen) return `it has changed, but not to ${quoted(awaited)}`;
  const putsOff = (line: string) => PUTS_OFF.test(line) || (SOLD_OUT.test(line) && SOLD_OUT.test(pick));
  const isPutOff = !isNumber && config.changed && !PUTS_OFF.test(pick) && linesOf(text).every(putsOff);
  return isPutOff ? 'its new words may only put it off' : undefined;
}

function maybeAbout({ config, where, context }: Following, page: LineIndex, why: string, span?: Span): Maybe {
  if (!span)
    return {
      key: 'pick lost',
      seen: `${quoted(config.pick)} at ${where} cannot be found again`,
      why,
      fix: 'Open it. To follow another line: watchers edit ID --pick WORDS',
    };
  const around = page.texts
    .slice(Math.max(0, span.start - 2), span.end + 1)
    .map((line) => cut(context.home.secrets.redact(line), 120));
  return { key: `pick ${digest(around.join())}`, seen: `${where} now reads: ${around.join(' / ')}`, why };
}

export function followPick(following: Following): Followed {
  const { config, text, isNumber, memory, context } = following;
  const { pick, near: nearWords } = config;
  const page = new LineIndex(linesOf(text).flatMap((line) => line.trim() || []));
  const of = digest(canonicalJson([config.url ?? config.command, pick, nearWords]));
  const known = memory?.lasting?.of === of ? memory.lasting : undefined;
  const [named, another] = nearWords === undefined ? [] : linesNamed(page.texts, nearWords);
  const only = another === undefined ? named : undefined;
  const isCertain = only !== undefined && (context.arming || page.texts[only] === nearWords);
  const near = isCertain || !known ? only : nearLine(known.place, page, only);
  const isNearLost = nearWords !== undefined && near === undefined;
  const isOwnName = known?.place.fromNear === 0;
  const read = (span: Span, nth: number | undefined): Followed => {
    const line = page.texts.slice(span.start, span.end).join('\n');
    const place = { ...learnPlace(page, span, near), ...(isNearLost && isOwnName && { fromNear: 0 }) };
    return {
      text: line,
      price: nth === undefined ? undefined : amountsIn(line)[nth],
      lasting: { of, place, nth },
    };
  };

  let found = known && findPlace(known.place, page, { isNumber, near });
  // Without its row's name, a line that has changed may be another row's.
  if (known && isNearLost && !isOwnName && (found?.doubt || !isAsBefore(known.place, page, found?.span)))
    found = { doubt: `the line with ${quoted(nearWords)} is not there as it was` };
  // A place that is still sure counts before words that another line has by now.
  if (!known || !found || (context.arming && (!found.span || found.doubt))) {
    const holding = linesWith(page.texts, pick, isNumber);
    const sole = holding.length === 1 && !isNearLost ? holding : [];
    const [start] = near === undefined ? sole : holdingAfter(page.texts, holding, near, pick);
    if (start !== undefined) {
      const amount = isNumber ? amountMeant(pick, true) : undefined;
      const nth = amountsIn(page.texts[start] ?? '').findIndex((each) => each.amount === amount);
      return read({ start, end: start + 1 }, amount === undefined ? undefined : nth);
    }
    if (!known || !found?.span) throw whyNotFound(following, page, holding);
  }

  const { own, isRepeated } = known.place;
  const isKnownByWords = !isRepeated && !isNumber && own.length === 1 && nearWords === undefined;
  const moved = isKnownByWords ? page.only(own[0]?.[0] ?? '', 0) : undefined;
  const span = found.span ?? (moved === undefined ? undefined : { start: moved, end: moved + 1 });
  const followed = span ? read(span, known.nth) : { lasting: known };
  const newWords = isAsBefore(known.place, page, span) ? undefined : followed.text;
  const why = found.doubt ?? (newWords ? doubtAboutWords(newWords, following) : undefined);
  return why === undefined ? followed : { ...followed, maybe: maybeAbout(following, page, why, span) };
}

/** Judges the picked line by `judge`. In doubt, what would have been a yes is a maybe. */
export async function judgePicked<Memory extends PickMemory>(
  following: Following & { memory: Memory | undefined },
  judge: (line: string) => Answer<Memory> | Promise<Answer<Memory>>,
): Promise<Answer<Memory>> {
  const { text, price, maybe, lasting } = followPick(following);
  const answer =
    text === undefined
      ? undefined
      : await judge(price && amountsIn(text).length > 2 ? String(price.amount) : text);
  const memory = { ...(answer?.memory ?? following.memory), lasting } as Memory;
  return maybe
    ? { yes: false, seen: maybe.seen, change: answer?.change, maybes: [maybe], memory }
    : { ...(answer as Answer<Memory>), memory };
}
