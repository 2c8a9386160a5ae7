import type { Schemas } from './checks.js';
import { type Github, present } from './client.js';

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
}

export function reviewsOf(github: Github, { repo, number }: PullReference): Promise<Comment[]> {
  return github.all(`/repos/${repo}/pulls/${number}/reviews`, (body: Schemas['pull-request-review'][]) =>
    body.map(({ id, user, state, submitted_at }) => ({
      id: Number(id),
      by: user?.login ?? 'ghost',
      at: submitted_at ?? null,
      state,
    })),
  );
}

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
