import { keyed } from '../core/errors.js';
import { field, required } from '../core/fields.js';
import { quoted } from '../core/text.js';
import { formatLocal } from '../core/zone.js';
import { MOST_PINGS, PING_NAME, pingsNamed, readPings, type Ping } from '../store/pings.js';
import { defineKind } from './kind.js';

const fields = { name: required(field.text('The name by which it reports, such as backup')) };

const verdictOf = (code: string) =>
  code === '0' ? 'ok' : /^(fail.*|error)?$/i.test(code) ? 'failed' : `failed with code ${code}`;
const lineOf = ({ code, text }: Ping) => [verdictOf(code), text].filter(Boolean).join(': ');

/** The `ping` kind. Its memory is the `seq` of the last ping that the watcher has seen. */
export const ping = defineKind<typeof fields, number>({
  summary: 'a job reports in, from this machine or another',
  example: 'backup --expect-every daily --ongoing',
  fields,
  title: ({ name }) => `${name} has reported`,
  facts: ({ name }) => ({
    needsBaseline: true,
    reportsArrivals: true,
    quietTitle: `${String(name)} has not reported a success`,
  }),
  paths: (_config, { files }) => [files.pings],
  whyInvalid: ({ name }) =>
    PING_NAME.test(name)
      ? undefined
      : keyed`{name} ${quoted(name)} must be one word, of letters, digits and - _ . : / @.`,
  async check({ name }, seenUpTo, { home, armedAt, arming }) {
    const { collectPings } = await import('../channels/ntfy/pings.js');
    const problem = await collectPings(home).catch((error: unknown) => error as Error);
    const all = readPings(home);
    const own = pingsNamed(all, name);
    const last = own.at(-1);
    const fresh = arming
      ? []
      : own.filter(({ seq, at }) => (seenUpTo === undefined ? at >= armedAt : seq > seenUpTo));
    const memory = Math.max(last?.seq ?? 0, seenUpTo ?? 0);
    if (!last || fresh.length === 0) {
      if (problem) throw problem;
      const isBlind = !last?.isLocal && (all.blindUntil ?? 0) > armedAt;
      const seen = last
        ? `its last ping was on ${formatLocal(last.at, home.settings.timezone)}`
        : 'no ping has come';
      return { yes: false, seen, memory, blindUntil: isBlind ? all.blindUntil : undefined };
    }
    const failed = fresh.findLast(({ code }) => code !== '0');
    const { code, text } = failed ?? last;
    const lines =
      fresh.length > 1 ? [`${fresh.length}${fresh.length >= MOST_PINGS ? ' or more' : ''} pings:`] : [];
    return {
      yes: true,
      fresh: true,
      seen: [...lines, ...fresh.map(lineOf)].join('\n'),
      outcome: failed && 'failed',
      failure: failed && (failed === last ? 'lasts' : 'passed'),
      arrivedAt: last.at,
      data: { name, code: /^\d+$/.test(code) ? Number(code) : code, text, count: fresh.length },
      memory,
    };
  },
});
