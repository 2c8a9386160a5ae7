import path from 'node:path';
import { answerToChange, type Baseline, type ExtractedText } from '../content/changes/baseline.js';
import { admitPattern, matchingLine } from '../content/matching/lines.js';
import { commandText, wordsOf } from '../core/command-line.js';
import { Problem } from '../core/errors.js';
import { field, required, tuning, type Values } from '../core/fields.js';
import { masked } from '../core/secrets/inline.js';
import { cut, plain } from '../core/text.js';
import type { JsonObject } from '../core/values.js';
import { authorise, locateProgram, readAllowlist, withAbsoluteProgram } from '../services/allowlist.js';
import { describeEnd, lastLineSuffix, runChild, type ChildResult } from '../system/child.js';
import { boundFields, boundsText, hasBounds, whyBoundsInvalid } from './bounds.js';
import { admitIgnore, COMPARISON_KEYS, comparisonFields, keysOf, whyNotCompared } from './changed.js';
import { atMostOne, defineKind, type Answer, type Context } from './kind.js';
import { pickFields, whyNotPicked, type PickMemory } from './pick-fields.js';
import { answerToBounds } from './threshold.js';

const fields = {
  command: required(field.command('An allowlisted program and its arguments; no shell sees it')),
  match: field.pattern('Its output must match this regular expression; with changed, an added line must'),
  changed: field.flag('Yes when its standard output changes'),
  ...comparisonFields,
  ...pickFields,
  below: { ...boundFields.below, hasDecimalPoint: true as const },
  above: { ...boundFields.above, hasDecimalPoint: true as const },
  fails: field.flag('Yes when it exits non-zero'),
  not_yet_codes: tuning(field.codes('Exit codes beside 1 that mean not yet, or "any" for 1 to 125')),
  cwd: field.path('Where it runs; default: where it was added'),
};
type Config = Values<typeof fields>;
type Memory = Partial<Baseline> & PickMemory;

/** Exit codes from 126 up are a shell's "cannot run", "not found" and "killed". */
const FIRST_SPECIAL_CODE = 126;

/**
 * The version of the text extraction for command output. Raise it whenever the same output would give a
 * different text.
 */
const OUTPUT_EXTRACTION_VERSION = 2;

function isListed({ not_yet_codes: codes = [] }: Config, code: number): boolean {
  return codes === 'any' ? code < FIRST_SPECIAL_CODE : codes.includes(code);
}

function tooMuchOutput(name: string): Problem {
  return new Problem(
    'too_large',
    `${name} printed more than the limit of 1 MiB`,
    'Have a script print only the part that matters.',
  );
}

async function judge(
  config: Config,
  name: string,
  result: ChildResult,
  memory: Memory | undefined,
  context: Context<Config, Memory>,
): Promise<Answer<Memory>> {
  const { secrets } = context.home;
  const redact = secrets.redactOutput;
  const { code, stdout, stderr, overflowed } = result;
  const said =
    code === 0
      ? lastLineSuffix(stdout, redact)
      : lastLineSuffix(stderr, redact) || lastLineSuffix(stdout, redact);
  const seen = `${name} ${describeEnd(result)}${said}`;
  if (result.timedOut) throw new Problem('timeout', seen, 'Find out why it hangs, or raise check_timeout.');
  // With bounds, exit code 1 is a problem too: a failed command has given no number, so it cannot mean "not yet".
  const lastNotYet = hasBounds(config) ? 0 : 1;
  if (code === null || (code > lastNotYet && !config.fails && !isListed(config, code))) {
    throw new Problem(
      'exit',
      seen,
      'Run it by hand to see why. If that exit code means "not yet", list it in not_yet_codes.',
    );
  }
  // A silent exit 1 is how `grep` says "nothing yet", but a complaint means that there is no output to compare.
  if (config.changed && code !== 0 && stderr.length > 0 && !isListed(config, code))
    throw new Problem(
      'exit',
      seen,
      'Run it by hand to see why. If that means "not yet", list 1 in not_yet_codes.',
    );
  const data = { exit_code: code };
  const awaited = config.fails ? code !== 0 && !isListed(config, code) : code === 0;
  if (!awaited) return { yes: false, seen, data };

  const textOf = (output: Buffer) => plain(output.toString()).trimEnd();
  const { pick, ...others } = config;
  if (pick !== undefined) {
    if (overflowed.stdout) throw tooMuchOutput(name);
    const following = {
      config: { ...config, pick },
      text: textOf(stdout),
      where: `the output of ${name}`,
      isNumber: hasBounds(config),
      memory,
      context,
    };
    const { judgePicked } = await import('./picking.js');
    return judgePicked(following, (line) =>
      judge(others, name, { ...result, stdout: Buffer.from(line), stderr: Buffer.alloc(0) }, memory, context),
    );
  }
  if (config.changed) {
    if (overflowed.stdout) throw tooMuchOutput(name);
    const under = (keys: JsonObject): ExtractedText => ({
      text: textOf(stdout),
      keys,
      rules: { ...keys, noise: config.noise, whole_page: true },
      version: OUTPUT_EXTRACTION_VERSION,
    });
    const current = under(keysOf(config, COMPARISON_KEYS));
    const answer = await answerToChange(
      `the output of ${name}`,
      current,
      under,
      memory?.digest ? (memory as Baseline) : undefined,
      context,
    );
    return { ...answer, data: { ...data, ...answer.data } };
  }
  if (hasBounds(config)) {
    if (overflowed.stdout) throw tooMuchOutput(name);
    const measured = {
      text: textOf(stdout),
      notation: 'point',
      what: `the output of ${name}`,
      source: masked(commandText(config.command)),
      fix: 'Have it print one number, with a decimal point.',
    } as const;
    const answer = answerToBounds(config, measured, secrets);
    return { ...answer, data: { ...data, ...answer.data } };
  }
  if (config.match === undefined) return { yes: true, seen, data };
  const line = await matchingLine(
    config.match,
    [stdout, stderr].map(textOf).filter(Boolean).join('\n'),
    context.signal,
    redact,
  );
  if (line !== undefined) return { yes: true, seen: `${name} printed: ${line}`, data };
  if (overflowed.stdout || overflowed.stderr) throw tooMuchOutput(name);
  return { yes: false, seen: `no match; ${seen}`, data };
}

export const shell = defineKind<typeof fields, Memory>({
  summary: 'an allowlisted command succeeds, fails, or prints something',
  example: '"dig +short shop.example" --match "^203" --then "Switch off the old server."',
  fields,
  facts: ({ changed, pick }) => ({
    reportsState: !changed,
    ...(pick !== undefined && { needsBaseline: true, hasDoubts: true }),
    comparisonKeys: changed ? COMPARISON_KEYS : [],
    lane: { name: 'shell', width: 16 },
  }),
  title: (config) =>
    cut(masked(commandText(config.command)), 80) + (hasBounds(config) ? ` is ${boundsText(config)}` : ''),
  whyInvalid: (config) =>
    whyNotCompared({ ...config, changed: config.changed ?? config.pick }) ??
    whyNotPicked(config) ??
    atMostOne(config, 'pick', 'fails') ??
    atMostOne(config, 'changed', 'fails') ??
    whyBoundsInvalid(config, 'match', 'changed', 'fails'),
  async admit(config, { home }) {
    const typed = wordsOf(config.command);
    const words = withAbsoluteProgram(typed, home.world.cwd());
    if (words[0] !== typed[0]) config.command = words;
    config.cwd ??= home.world.cwd();
    if (config.pick !== undefined && config.match === undefined && !hasBounds(config)) config.changed = true;
    admitIgnore(config.ignore);
    await admitPattern(config.match);
    authorise(home, readAllowlist(home), wordsOf(config.command), config.cwd);
  },
  verify({ command, cwd = '' }, home) {
    authorise(home, readAllowlist(home), wordsOf(command), home.resolve(cwd));
    return locateProgram(home, wordsOf(command)[0]);
  },
  async check(config, memory, context) {
    const { home, signal } = context;
    const [name, ...args] = wordsOf(config.command);
    const cwd = home.resolve(config.cwd ?? home.directory);
    home.secrets.hideThoseIn(commandText(config.command));
    authorise(
      home,
      context.shared('allowlist', () => readAllowlist(home)),
      [name, ...args],
      cwd,
    );
    const result = await runChild([locateProgram(home, name), ...args], {
      env: home.childEnv(),
      cwd,
      signal,
    });
    return judge(config, path.basename(name), result, memory, context);
  },
});
