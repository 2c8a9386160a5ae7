import { raw } from 'jq-wasm';

const ORDERINGS = { _less: '<', _lesseq: '<=', _greater: '>', _greatereq: '>=' };

/**
 * Redefines jq's comparisons and minimums. jq sorts null below every number and strings above, so `.price <
 * 40` would be true with no price, and never true with "19.99". jq's operators call these functions, and each
 * original is kept under a second name.
 */
const PRELUDE = [
  ...Object.entries(ORDERINGS).map(
    ([name, operator]) =>
      `def _jq${name}($a; $b): $a ${operator} $b; def ${name}($a; $b): if $a == null or $b == null then null ` +
      `elif ($a | type) != ($b | type) then error("a value of type \\($a | type) cannot be ordered against one of type \\($b | type)") ` +
      `else _jq${name}($a; $b) end;`,
  ),
  'def _jq_min: min; def min: map(values) | _jq_min;',
  'def _jq_min_by(f): min_by(f); def min_by(f): map(select([f] != [null])) | _jq_min_by(f);',
].join(' ');

export interface JqValues {
  /** The filter's values, one to a line, with strings unquoted. The text is undefined if there were only nulls. */
  text: string | undefined;
  /** Whether there was any value but null and false. */
  truthy: boolean;
  error?: string;
  exitCode: number;
}

/** Runs a jq filter over JSON. With `asWritten`, the filter keeps jq's own ordering of null and mixed types. */
export async function runJq(json: string, filter: string, asWritten = false): Promise<JqValues> {
  // The space keeps a filter that starts with a minus from being read as an option.
  const program = `${asWritten ? '' : PRELUDE} ${filter}`;
  const { exitCode, stdout, stderr } = await raw(json, program, ['--compact-output', '--sort-keys']);
  if (exitCode !== 0 || /^jq: (parse )?error/m.test(stderr)) {
    // jq truncates the long values that its errors quote. They are removed, because half a secret cannot be redacted.
    return { text: undefined, truthy: false, exitCode, error: stderr.replace(/ \(["{[].*?\.\.\..*?\)/g, '') };
  }
  const lines = stdout.split('\n').filter(Boolean);
  const values = lines.filter((line) => line !== 'null');
  const text = values.map((line) => (line.startsWith('"') ? (JSON.parse(line) as string) : line)).join('\n');
  return {
    text: values.length > 0 || lines.length === 0 ? text : undefined,
    truthy: values.some((line) => line !== 'false'),
    exitCode,
  };
}

/**
 * Gives the path that a filter starts from if that path is null or missing, unless the filter handles null or
 * has another way to be true. `.status != "pending"`, `.sold | not` and `.items | length == 0` are all true
 * of an error message, and their opposites are false.
 */
export async function missingSubjectOf(json: string, filter: string): Promise<string | undefined> {
  if (/\/\/|(?<![.\w$])(null|or|if|as|has|type)\b/.test(filter.replace(/"(?:\\.|[^"\\])*"/g, '""')))
    return undefined;
  const subject = /^[\s(]*(?:(?:any|all)\()?((?:\.[a-z_]\w*|\.?\[(?:-?\d+|"[^"\\]*")\]|\."[^"\\]*")+)/i.exec(
    filter,
  )?.[1];
  if (!subject?.startsWith('.')) return undefined;
  return (await runJq(json, `${subject} == null`, true)).text === 'true' ? subject : undefined;
}
