import type { Baseline } from '../../content/changes/baseline.js';
import type { Shape } from '../../content/changes/shape.js';
import { EXTRACTION_VERSION, PDF_VERSION } from '../../content/read.js';
import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import { canonicalJson, mapStrings } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { Secrets } from '../../secrets/secrets.js';
import type { Version } from '../../services/web/fetch.js';
import { hasKeptText } from '../../store/kept-texts.js';
import type { Answer } from '../kind.js';
import type { PickMemory } from '../pick-fields.js';
import type { Config } from './fields.js';

/** A cached answer, which is reused for as long as the page stays at `version`. */
interface Kept {
  version: Version;
  question: string;
  answer: Answer<never>;
}

export interface Memory extends Partial<Baseline>, PickMemory {
  /** Digests of the near misses that were there at the first look, or have been reported. */
  nearMisses?: string[];
  /** The URL has at some time led to a page other than a front page or a login. */
  hadOwnPage?: true;
  /** The jq filter has given a value at some check. */
  hadValue?: true;
  /** Since when the jq filter has given no value, or "told" once that has been reported. */
  missingSince?: Instant | 'told';
  /** What the watched number stood for, such as a price or a rate. */
  sort?: string;
  /** The shape of the page, by which another page in its place is recognised. */
  shape?: Shape;
  /** The page that stands in the watched page's place. It becomes the baseline if the maybe of `key` is confirmed. */
  standIn?: Partial<Baseline> & { key: string; shape: Shape };
  kept?: Kept;
}

/** An answer. `again` is the answer for a later check of the same page, if that answer would differ. */
export type Judged = Answer<Memory> & { again?: Pick<Answer, 'yes' | 'seen' | 'data'> };

// The key `READING` is part of stored digests, so its spelling must stay.
const questionOf = (config: Config) =>
  digest(canonicalJson({ ...config, READING: EXTRACTION_VERSION + PDF_VERSION }));

export function keptAnswer(config: Config, memory: Memory | undefined, home: Home): Kept | undefined {
  if (memory?.kept?.question !== questionOf(config)) return undefined;
  // If the baseline's text is lost, the cached answer is skipped, so that reading the page restores the text.
  return memory.digest === undefined || hasKeptText(home, memory) ? memory.kept : undefined;
}

export function withKeptAnswer(
  { again, ...judged }: Judged,
  config: Config,
  version: Version | undefined,
  secrets: Secrets,
): Answer<Memory> {
  const { kept: _outdated, ...memory } = judged.memory ?? {};
  // Time alone can change these answers, while the page stays the same.
  const goesByClock = /(?<![.\w$])now\b/.test(config.jq ?? '') || typeof memory.missingSince === 'number';
  if (!version || goesByClock || memory.standIn || judged.maybes?.length) return { ...judged, memory };
  const { yes, seen, data, nearMiss, warning, number } = { ...judged, ...again };
  const answer = mapStrings(
    JSON.parse(JSON.stringify({ yes, seen, data, nearMiss, warning })) as Kept['answer'],
    secrets.redact,
  );
  if (number) answer.number = number;
  return { ...judged, memory: { ...memory, kept: { version, question: questionOf(config), answer } } };
}
