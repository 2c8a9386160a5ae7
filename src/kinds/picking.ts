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
  formerNear,
  learnPlace,
  LineIndex,
  type LinePlace,
  type Span,
} from '../content/follow/place.js';
import { SOLD_OUT, type Price } from '../content/prices/written-price.js';
import { blamingKey, hopeless, keyed, type Candidate, type Problem, type Wording } from '../core/errors.js';
import { field } from '../core/fields.js';
import { digest } from '../core/ids.js';
import type { Maybe } from '../core/phase.js';
import { cut, folded, quoted } from '../core/text.js';
import { canonicalJson, type JsonObject } from '../core/values.js';
import type { Answer, Context } from './kind.js';

const MOST_CHOICES = 10;
/** These words put off what the user waits for. */
const PUTS_OFF =
  /\b(soon|shortly|coming|expected|restocking|notify|e-?mail me|waitlist|back-?order(ed)?|bald|demnächst|bientôt|próximamente)\b/i;

export const pickFields = {
  pick: {
    ...field.text('Words or a price that it shows now; that line is followed', { maxLength: 1024 }),
    excludes: 'selector',
  },
  near: {
    ...field.text('With pick: words of a line before it, such as the name of its row', { maxLength: 1024 }),
    describes: 'pick',
  },
};
type Config = Partial<PickWords>;

export const whyNotPicked = ({ pick, near }: Config): Wording | undefined =>
  near !== undefined && pick === undefined
    ? keyed`{near} needs {pick}, to say which line is meant.`
    : undefined;

/** The place outlasts a change of the watcher's condition, since the picked words may have left the page by then. */
export interface PickMemory {
  lasting?: { of: string; place: LinePlace; nth?: number };
}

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

export function followPick(following: Following): Followed {
  const { config, text, where, isNumber, memory, context } = following;
  const { pick, near: nearWords } = config;
  const page = new LineIndex(
    linesOf(text)
      .map((line) => line.trim())
      .filter(Boolean),
  );
  const of = digest(canonicalJson([config.url ?? config.command, pick, nearWords]));
  const known = memory?.lasting?.of === of ? memory.lasting : undefined;
  const named = nearWords === undefined ? [] : linesNamed(page.texts, nearWords);
  // "Pi 5 case" holds the words of "Pi 5", but is another row.
  const [, formerShape] = known?.place.above[(known.place.fromNear ?? 0) - 1]?.split(' ') ?? [];
  const [only = -1] = named.length === 1 ? named : [];
  const isSameRow = !formerShape || page.marks[only]?.[1] === formerShape || page.texts[only] === nearWords;
  const near = only >= 0 && (isSameRow || context.arming) ? only : known && formerNear(known.place, page);
  const isNearLost = nearWords !== undefined && near === undefined;
  const read = (span: Span, nth: number | undefined): Followed => {
    const line = page.texts.slice(span.start, span.end).join('\n');
    return {
      text: line,
      price: nth === undefined ? undefined : amountsIn(line)[nth],
      lasting: {
        of,
        place: {
          ...learnPlace(page, span, near),
          ...(isNearLost && known?.place.fromNear === 0 && { fromNear: 0 }),
        },
        nth,
      },
    };
  };

  let found = known && findPlace(known.place, page, { isNumber, near });
  const isAsBefore = (span: Span) =>
    canonicalJson(page.marks.slice(span.start, span.end)) === canonicalJson(known?.place.own);
  // Without its row's name, a line that has changed may be another row's.
  if (isNearLost && known?.place.fromNear !== 0 && !(found?.span && !found.doubt && isAsBefore(found.span)))
    found &&= { doubt: `the line with ${quoted(nearWords)} is not there as it was` };
  if (!known || !found || context.arming) {
    const holding = linesWith(page.texts, pick, isNumber);
    const [start] =
      near === undefined
        ? holding.length === 1 && !isNearLost
          ? holding
          : []
        : holdingAfter(page.texts, holding, near, pick);
    // A place that is still sure counts before words that another line has by now.
    if (start !== undefined && !(found?.span && !found.doubt)) {
      const amount = isNumber ? amountMeant(pick, true) : undefined;
      return read(
        { start, end: start + 1 },
        amount === undefined
          ? undefined
          : amountsIn(page.texts[start] ?? '').findIndex((each) => each.amount === amount),
      );
    }
    if (!known || !found?.span) throw whyNotFound(following, page, holding);
  }

  const { own, isRepeated } = known.place;
  const moved =
    found.span || isRepeated || isNumber || own.length !== 1 || nearWords !== undefined
      ? undefined
      : page.only(own[0]?.[0] ?? '', 0);
  const span = found.span ?? (moved === undefined ? undefined : { start: moved, end: moved + 1 });
  const followed = span ? read(span, known.nth) : { lasting: known };
  const isOther = canonicalJson(followed.lasting?.place.own) !== canonicalJson(own);
  const isPutOff =
    isOther &&
    !isNumber &&
    config.changed &&
    followed.text &&
    linesOf(followed.text).every(
      (line) => PUTS_OFF.test(line) || (SOLD_OUT.test(line) && SOLD_OUT.test(pick)),
    );
  const isUnforeseen =
    isOther &&
    typeof config.text === 'string' &&
    !config.absent &&
    followed.text &&
    [pick, config.text].every((words) => !folded(followed.text ?? '').includes(folded(words))) &&
    !SOLD_OUT.test(followed.text);
  const why =
    found.doubt ??
    (isUnforeseen ? `it has changed, but not to ${quoted(config.text)}` : undefined) ??
    (isPutOff && !PUTS_OFF.test(pick) ? 'its new words may only put it off' : undefined);
  if (why === undefined) return followed;
  const { redact } = context.home.secrets;
  const around = span
    ? page.texts.slice(Math.max(0, span.start - 2), span.end + 1).map((line) => cut(redact(line), 120))
    : [];
  const maybe = span
    ? { key: `pick ${digest(around.join())}`, seen: `${where} now reads: ${around.join(' / ')}`, why }
    : {
        key: 'pick lost',
        seen: `${quoted(pick)} at ${where} cannot be found again`,
        why,
        fix: 'Open it. To follow another line: watchers edit ID --pick WORDS',
      };
  return { ...followed, maybe };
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

export const pickedWords = ({ pick, near }: Config) =>
  pick && `“${cut(pick, 60)}”${near ? ` after “${cut(near, 40)}”` : ''}`;
