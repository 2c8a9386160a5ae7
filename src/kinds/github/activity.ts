import { Problem } from '../../core/errors.js';
import { count } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { failedNames, type Schemas } from '../../services/github/checks.js';
import type { Github } from '../../services/github/client.js';
import { checksOf } from '../../services/github/pull-checks.js';
import {
  type Pull,
  type PullReference,
  type Comment,
  reviewsOf,
  verdictsOf,
} from '../../services/github/pull.js';

const SORTS = ['comment', 'review comment', 'review'] as const;

export interface Activity {
  /** The ids of the comments and reviews already seen. The key is stored, so it keeps its name. */
  remarks: Record<(typeof SORTS)[number], number[]>;
  failing: string[];
  /**
   * What the token could not read. In a memory without this key, `failing` also lists runs that newer runs
   * had replaced.
   */
  unread?: string[];
  facts: {
    state: string;
    'head commit': string;
    draft: string;
    'review decision': string;
    mergeable?: string;
  };
}

async function ownLogin(github: Github): Promise<string | undefined> {
  if (!(await github.hasToken())) return undefined;
  return github
    .one('/user', (body: Schemas['public-user']) => body.login)
    .catch((error: unknown) => {
      // An app's token belongs to no user.
      if (error instanceof Problem && error.category === 'forbidden') return undefined;
      throw error;
    });
}

function commentsAt(github: Github, path: string): Promise<Comment[]> {
  return github.all(path, (body: Schemas['issue-comment'][]) =>
    body.map(({ id, user, created_at }) => ({ id: Number(id), by: user?.login ?? 'ghost', at: created_at })),
  );
}

/**
 * Lists a pull request's changes since `before`. With no earlier check, only comments and reviews dated after
 * `since` are new.
 */
export async function newActivity(
  github: Github,
  reference: PullReference,
  pull: Pull,
  before: Activity | undefined,
  since: Instant,
) {
  const { repo, number } = reference;
  const posts = {
    comment: await commentsAt(github, `/repos/${repo}/issues/${number}/comments`),
    'review comment': await commentsAt(github, `/repos/${repo}/pulls/${number}/comments`),
    review: (await reviewsOf(github, reference)).filter(({ state }) => state !== 'PENDING'),
  };
  const { checks, unread, everFailed } = await checksOf(github, repo, pull);
  const failing = failedNames(checks);
  const me = await ownLogin(github);
  const { approved, objecting } = verdictsOf(posts.review);
  const facts: Activity['facts'] = {
    state: pull.state,
    'head commit': pull.head.slice(0, 7),
    draft: pull.draft ? 'yes' : 'no',
    'review decision': objecting.length > 0 ? 'changes requested' : approved.length > 0 ? 'approved' : 'none',
    // Null means that GitHub has not yet computed whether the pull request can be merged.
    mergeable: pull.mergeable === null ? before?.facts.mergeable : pull.mergeable ? 'yes' : 'no',
  };

  const changes = SORTS.flatMap((sort) => {
    const known = before && new Set(before.remarks[sort]);
    const fresh = posts[sort].filter(
      ({ id, by, at }) => by !== me && (known ? !known.has(id) : Date.parse(at ?? '') > since),
    );
    return fresh.length > 0
      ? [`${count(fresh.length, `new ${sort}`)} by ${[...new Set(fresh.map(({ by }) => by))].join(', ')}`]
      : [];
  });
  for (const [name, was] of Object.entries(before?.facts ?? {})) {
    const now = facts[name as keyof Activity['facts']];
    if (was !== undefined && was !== now) changes.push(`${name}: ${was} -> ${now}`);
  }
  // Failing checks are compared only if the token can read the same sources as before.
  const isComparable = String(before?.unread ?? []) === String(unread);
  if (
    before &&
    isComparable &&
    before.failing.join('\n') !== (before.unread ? failing : everFailed).join('\n')
  )
    changes.push(
      failing.length > 0 ? `failing checks: ${failing.join(', ')}` : 'no check is failing any more',
    );

  const ids = Object.fromEntries(
    SORTS.map((sort) => [sort, posts[sort].map(({ id }) => id)]),
  ) as Activity['remarks'];
  return { changes, activity: { remarks: ids, failing, unread, facts } satisfies Activity };
}
