import { cut } from '../../core/text.js';
import type { Schemas } from './checks.js';
import { present, type Github } from './client.js';

export interface PullReference {
  repo: string;
  number: number;
}

export const REPO = '[\\w-][\\w.-]*/(?!\\.\\.?(?:[/#]|$))[\\w.-]+';
const REFERENCE = new RegExp(
  `^(?:(${REPO})#|https?://[^/\\s]+/(${REPO})/pull/)([1-9]\\d{0,9})(?:[/?#]\\S*)?$`,
);

/**
 * Parses "owner/repo#12" or a pull request's URL. The URL's host is ignored: requests go to the configured
 * `api_url`.
 */
export function parsePull(text: string): PullReference | undefined {
  const [, short, fromUrl, number] = REFERENCE.exec(text.trim()) ?? [];
  const repo = short ?? fromUrl;
  return repo === undefined ? undefined : { repo, number: Number(number) };
}

export function pullOf(github: Github, { repo, number }: PullReference) {
  return github.one(`/repos/${repo}/pulls/${number}`, (body: Schemas['pull-request']) => ({
    state: body.merged || body.merged_at ? 'merged' : present(body.state),
    head: present(body.head.sha),
    branch: body.head.ref as string | undefined,
    draft: body.draft ?? false,
    mergeable: body.mergeable ?? null,
    url: body.html_url,
  }));
}
export type Pull = Awaited<ReturnType<typeof pullOf>>;

/** A comment or a review. */
export interface Comment {
  id: number;
  by: string;
  at: string | null;
  state?: string;
  /** What was said, and where. A cached comment has none of this. */
  said?: { words?: string; file?: string; line?: number; url?: string };
}

export type Posted = Partial<
  Pick<Schemas['review-comment'], 'path' | 'line' | 'original_line' | 'created_at'> &
    Schemas['pull-request-review']
>;
const LONGEST_WORDS = 2000;

export function toComment(posted: Posted): Comment {
  const { id, user, state, submitted_at, created_at, body, path, line, original_line, html_url } = posted;
  const comment = {
    id: Number(id),
    by: user?.login ?? 'ghost',
    at: submitted_at ?? created_at ?? null,
    state,
  };
  const said = {
    words: body ? cut(body, LONGEST_WORDS) : undefined,
    file: path,
    line: line ?? original_line ?? undefined,
    url: html_url,
  };
  // The cache is stored in the registry, where the words of every comment do not belong. JSON skips this property.
  return Object.defineProperty(comment, 'said', { value: said, enumerable: false });
}

export const reviewsOf = (github: Github, { repo, number }: PullReference): Promise<Comment[]> =>
  github.all(`/repos/${repo}/pulls/${number}/reviews`, (body: Posted[]) => body.map(toComment));

/** Gives each reviewer's latest verdict. A review that only comments leaves the earlier verdict standing. */
export function verdictsOf(reviews: readonly Comment[]): { approved: string[]; objecting: string[] } {
  const latest = new Map(
    reviews
      .filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING')
      .map(({ by, state }) => [by, state]),
  );
  const those = (verdict: string) => [...latest].flatMap(([by, state]) => (state === verdict ? [by] : []));
  return { approved: those('APPROVED'), objecting: those('CHANGES_REQUESTED') };
}
