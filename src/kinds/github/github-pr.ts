import { Caveat, keyed, Problem } from '../../core/errors.js';
import { field, required } from '../../core/fields.js';
import { masked } from '../../core/secrets/inline.js';
import { quoted } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { linkTo } from '../../messages/links.js';
import {
  failedNames,
  failedRuns,
  lastFailedAt,
  unfinished,
  type CiCheck,
} from '../../services/github/checks.js';
import { Github, type Cache } from '../../services/github/client.js';
import { checksOf, describeUnread, TOKEN_FIX } from '../../services/github/pull-checks.js';
import {
  parsePull,
  pullOf,
  reviewsOf,
  verdictsOf,
  type Pull,
  type PullReference,
} from '../../services/github/pull.js';
import { defineKind, type Answer } from '../kind.js';
import { newActivity, type Activity } from './activity.js';

const fields = {
  pr: required(field.text('owner/repo#12, or its URL')),
  when: field.choice('What to wait for; default merged', [
    'merged',
    'approved',
    'checks_done',
    'checks_pass',
    'activity',
  ]),
  own: field.flag("With activity: comments and reviews by the token's owner count too"),
};

interface Memory {
  cache: Cache;
  activity?: Activity;
  /** For a watcher that fires again: the head and the result of its checks that were last told. */
  told?: string;
}
type Verdict = Pick<Answer, 'yes' | 'seen' | 'outcome' | 'data' | 'fresh' | 'ends' | 'nearMiss'> & {
  unread?: string[];
  failedAt?: string;
};

/** GitHub asks for one request at a time. */
export const GITHUB_PACE = { lane: { name: 'github', width: 1 }, liveCadence: 30_000 };

const AWAITED = {
  merged: 'is merged',
  approved: 'is approved',
  checks_done: 'has finished its checks',
  checks_pass: 'passes its checks',
  activity: 'has news',
};

function neverWill({ state }: Pull, what: string): Verdict {
  const outcome = state === 'merged' ? `Merged ${what}` : 'Closed without merging';
  return { yes: true, ends: 'triggered', outcome, seen: outcome.toLowerCase() };
}

async function approval(github: Github, reference: PullReference, pull: Pull): Promise<Verdict> {
  const { approved, objecting } = verdictsOf(await reviewsOf(github, reference));
  if (pull.state !== 'closed' && approved.length > 0 && objecting.length === 0)
    return { yes: true, seen: `approved by ${approved.join(', ')}`, data: { approved_by: approved } };
  if (pull.state !== 'open') return neverWill(pull, 'without approval');
  return {
    yes: false,
    seen: objecting.length > 0 ? `changes requested by ${objecting.join(', ')}` : 'not approved yet',
  };
}

function describeFailed(checks: readonly CiCheck[]): string {
  const neverStarted = (name: string) =>
    checks.some((each) => each.name === name && each.conclusion === 'startup_failure');
  return failedNames(checks)
    .map((name) => (neverStarted(name) ? `${name} (failed to start)` : name))
    .join(', ');
}

async function checkOutcome(
  github: Github,
  { repo }: PullReference,
  pull: Pull,
  mustPass: boolean,
  now: Instant,
): Promise<Verdict> {
  if (pull.state === 'closed') return neverWill(pull, '');
  const { checks, unread } = await checksOf(github, repo, pull);
  // Workflow runs can stand in for check runs. If neither can be read, a green commit status says nothing
  // about the real CI.
  if (unread.includes('check runs') && (unread.includes('workflow runs') || checks.length === 0))
    throw new Problem(
      'forbidden',
      `${repo}: ${describeUnread(unread)}, so its checks cannot be seen`,
      TOKEN_FIX,
    );
  if (pull.state === 'merged' && checks.length === 0) return neverWill(pull, 'with no checks');
  const failed = failedNames(checks);
  const waiting = unfinished(checks, 'checks', now);
  const runs = failedRuns(checks);
  const data = { failed_checks: failed, head_sha: pull.head, ...(runs.length > 0 && { failed_runs: runs }) };
  if (failed.length > 0 && (mustPass || !waiting))
    return {
      yes: true,
      outcome: 'Checks failed',
      // With `checks_pass`, the other checks of the same run may fail later, and are no news.
      failedAt: mustPass ? undefined : lastFailedAt(checks),
      seen: [`failed: ${describeFailed(checks)}`, ...runs.slice(0, 1).map(({ url }) => `(${url})`)].join(' '),
      data,
      unread,
    };
  const nearMiss = checks.some(({ awaitsApproval }) => awaitsApproval) ? waiting : undefined;
  return { yes: !waiting, seen: waiting ?? `all checks passed (${checks.length})`, data, unread, nearMiss };
}

export const githubPr = defineKind<typeof fields, Memory>({
  summary: 'a pull request is merged, approved, checked or has news',
  example: 'acme/shop#12 --when checks_pass --then "Merge it."',
  fields,
  facts: ({ pr, when }) => ({
    ...GITHUB_PACE,
    reportsState: when === 'approved' || when === 'checks_done' || when === 'checks_pass',
    reportsArrivals: when === 'activity',
    get link() {
      return linkTo(pr, masked);
    },
  }),
  title({ pr, when = 'merged' }) {
    const { repo, number } = parsePull(pr) as PullReference;
    return `${repo}#${number} ${AWAITED[when]}`;
  },
  whyInvalid: ({ pr, when, own }) =>
    parsePull(pr)
      ? own && when !== 'activity'
        ? keyed`{own} needs {when} activity.`
        : undefined
      : keyed`{pr} ${quoted(pr.replace(/\/\/[^/]*@|\?.*/, '…'))} is not a pull request. Write it like owner/repo#12, or give its URL.`,
  async verify({ pr, when = 'merged' }, home, signal) {
    if (when === 'merged' || when === 'approved') return undefined;
    const reference = parsePull(pr) as PullReference;
    const github = new Github({ home, signal, shared: (_key, make) => make() });
    const { unread } = await checksOf(github, reference.repo, await pullOf(github, reference));
    return unread.length > 0 ? new Caveat(describeUnread(unread), TOKEN_FIX) : undefined;
  },
  async check({ pr, when = 'merged', own = false }, before, context) {
    const reference = parsePull(pr) as PullReference;
    const github = new Github(context, before?.cache);
    const pull = await pullOf(github, reference);
    const memory: Memory = { cache: github.cache };
    let verdict: Verdict;
    if (when === 'merged')
      verdict =
        pull.state === 'closed' ? neverWill(pull, '') : { yes: pull.state === 'merged', seen: pull.state };
    else if (when === 'approved') verdict = await approval(github, reference, pull);
    else if (when !== 'activity') {
      verdict = await checkOutcome(github, reference, pull, when === 'checks_pass', context.now);
      // A push and all its checks may come and go between two sweeps, so each head's result is a thing of its own.
      if (context.repeats && verdict.yes && !verdict.ends) {
        memory.told = `${pull.head} ${verdict.outcome ?? ''} ${verdict.failedAt ?? ''}`;
        const wasTold = before?.told
          ? before.told === memory.told
          : context.isStillTrue && JSON.stringify(before?.cache ?? {}).includes(pull.head);
        verdict = { ...verdict, yes: !wasTold, fresh: true, outcome: wasTold ? undefined : verdict.outcome };
      }
    } else {
      const { changes, data, activity } = await newActivity(github, reference, pull, before?.activity, {
        since: context.arming ? Infinity : context.armedAt,
        now: context.now,
        own,
      });
      memory.activity = activity;
      verdict = {
        yes: changes.length > 0,
        fresh: true,
        seen: changes.join('; ') || 'nothing new',
        data: { changes, ...data },
        unread: activity.unread,
      };
    }
    const { unread = [], failedAt: _failedAt, ...answer } = verdict;
    const caveat = unread.length > 0 ? describeUnread(unread) : undefined;
    return {
      ...answer,
      seen: `${reference.repo}#${reference.number}: ${answer.seen}${caveat ? ` (${caveat})` : ''} ${pull.url}`,
      url: pull.url,
      data: { url: pull.url, state: pull.state, ...answer.data },
      warning: caveat && `${caveat}. ${TOKEN_FIX}`,
      memory,
      pace: github.pace,
    };
  },
});
