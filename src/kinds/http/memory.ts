import { type Baseline, READING } from '../../content/changes.js';
import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import { canonicalJson, mapStrings } from '../../core/values.js';
import type { Version } from '../../services/web/fetch.js';
import type { Secrets } from '../../store/secrets.js';
import type { Answer } from '../kind.js';
import type { Config } from './fields.js';

/** What to answer for as long as the server says that the page is this version. */
interface Kept {
  version: Version;
  question: string;
  answer: Answer<never>;
}

export interface Memory extends Partial<Baseline> {
  /** Digests of the near misses that were there at the first look, or have been reported. */
  nearMisses?: string[];
  /** The address has led to a page that is no front page or login. */
  hadOwnPage?: true;
  /** The filter has given a value. */
  hadValue?: true;
  /** Since when it has given none, until that has been reported. */
  missingSince?: Instant | 'told';
  kept?: Kept;
}

/** An answer, and what it would have been had this page been seen before, if that differs. */
export type Judged = Answer<Memory> & { again?: Pick<Answer, 'yes' | 'seen'> };

const questionOf = (config: Config) => digest(canonicalJson({ ...config, READING }));

export function keptAnswer(config: Config, memory: Memory | undefined): Kept | undefined {
  return memory?.kept?.question === questionOf(config) ? memory.kept : undefined;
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
  if (!version || goesByClock) return { ...judged, memory };
  const { yes, seen, data, nearMiss, warning, number } = { ...judged, ...again };
  const answer = mapStrings(
    JSON.parse(JSON.stringify({ yes, seen, data, nearMiss, warning })) as Kept['answer'],
    secrets.redact,
  );
  if (number) answer.number = number;
  return { ...judged, memory: { ...memory, kept: { version, question: questionOf(config), answer } } };
}
