import { SECOND } from '../core/duration.js';
import { explain, messageOf, Problem } from '../core/errors.js';
import type { Secret } from '../core/fields.js';
import { MAX_SETTINGS_BYTES } from '../core/limits.js';
import { HIDDEN, maskedText, secretsIn, SHORTEST_HIDDEN } from '../core/secrets/inline.js';
import { isObject, type JsonObject } from '../core/values.js';
import { describeEnd, outputOf, runChild, scriptWords } from '../system/child.js';
import type { Environment } from '../system/environment.js';
import { absolutePath, isReadable } from '../system/paths.js';
import { readText } from '../system/read-text.js';

const COMMAND_TIMEOUT = 10 * SECOND;

function withHidden(text: string, values: Iterable<string>): string {
  let hidden = text;
  for (const value of [...values].sort((a, b) => b.length - a.length))
    hidden = hidden.replaceAll(value, HIDDEN);
  return hidden;
}

/** Password managers print the password first and notes below it. */
const firstLineOf = (output: string) => output.trim().split(/\r?\n/, 1)[0] ?? '';

function formsOf(value: string): string[] {
  // A header's token, or the end of a hook's URL, can be echoed without the rest.
  const tail = /(?:^(?:Bearer|Basic|token) +|[/=])([^\s/=]{12,}=*)$/i.exec(value.slice(-4096))?.[1] ?? '';
  const inJson = JSON.stringify(value).slice(1, -1);
  return [
    value,
    encodeURIComponent(value.toWellFormed()),
    tail,
    inJson,
    inJson.replaceAll('/', '\\/'),
  ].filter((form) => form.length >= SHORTEST_HIDDEN);
}

/** Reads the config's secrets, and hides them in whatever text comes back from outside. */
export class Secrets {
  readonly #revealed = new Map<string, Promise<string>>();
  readonly #hidden = new Set<string>();
  /** The commands that have been run for their secret, as JSON. */
  readonly #commandsRun = new Set<string>();
  #hasHiddenStatic = false;

  constructor(
    private readonly declared: readonly Secret[],
    private readonly home: string,
    private readonly env: Environment,
    /** Gives the secrets that the config does not name, such as the tokens of `login`. */
    private readonly others: () => string[] = () => [],
  ) {}

  /** The files that hold secrets. */
  files(): string[] {
    return this.declared.flatMap((secret) =>
      typeof secret === 'object' && 'file' in secret ? [this.#fileOf(secret.file)] : [],
    );
  }

  /** `setup` once named its files by absolute paths. If such a file is out of reach, it has moved with the home. */
  #fileOf(named: string): string {
    const file = absolutePath(named, this.home, this.env);
    const inHome = /\/(secrets\/(?:mail|channels)\.[^/]+)$/.exec(file)?.[1];
    return inHome && !isReadable(file) ? absolutePath(inHome, this.home, this.env) : file;
  }

  /** `env` without the variables that the config names as secrets. */
  scrub(env: Environment): Environment {
    const scrubbed = { ...env };
    for (const secret of this.declared)
      if (typeof secret === 'object' && 'env' in secret) delete scrubbed[secret.env];
    return scrubbed;
  }

  /** Reads the secret of a setting such as "channels.me.password", and caches the result. */
  reveal(secret: Secret, setting: string): Promise<string> {
    let value = this.#revealed.get(setting);
    if (!value) this.#revealed.set(setting, (value = this.#read(secret, setting)));
    return value;
  }

  /** Gives a reason for each secret in a config table whose variable or file cannot be read. No command is run. */
  async unreadable(table: JsonObject, prefix: string): Promise<string[]> {
    const reasons: string[] = [];
    for (const [key, value] of Object.entries(table)) {
      if (!isObject(value) || 'command' in value) continue;
      const setting = `${prefix}.${key}`;
      if (typeof (value.env ?? value.file) !== 'string')
        reasons.push(...(await this.unreadable(value, setting)));
      else await this.#read(value as Secret, setting).catch((error: unknown) => reasons.push(explain(error)));
    }
    return reasons;
  }

  /** Clears the cached secrets, so that a long-running process picks up a new token or retries a failed secret. */
  forget(): void {
    this.#revealed.clear();
    this.#hasHiddenStatic = false;
  }

  hide(value: string): void {
    for (const form of formsOf(value)) this.#hidden.add(form);
  }

  /** Registers the secrets of a watcher's own address or command, because the server or program may repeat them. */
  hideThoseIn(text: string): void {
    for (const secret of secretsIn(text)) this.hide(secret);
  }

  /**
   * Hides the secrets that are known: the config's, and those of a watcher's own address or command. A local program
   * can read any of the user's secrets, so for its output the commands that give secrets are run, once each.
   */
  readonly redactKnown = (text: string, { isOutput = false } = {}): string => {
    for (const secret of isOutput && text.trim() !== '' ? this.declared : [])
      if (typeof secret === 'object' && 'command' in secret) this.#hideOutputOf(scriptWords(secret.command));
    if (!this.#hasHiddenStatic) this.#hideStatic();
    return withHidden(text, this.#hidden);
  };

  /**
   * Hides the known and the recognisable secrets in text from outside. Call it before shortening the text. Checks
   * judge the unredacted text.
   */
  readonly redact = (text: string): string => maskedText(this.redactKnown(text), { keepsLinks: true });

  /** Redacts what a local program printed or logged. */
  readonly redactOutput = (text: string): string => maskedText(this.redactKnown(text, { isOutput: true }));

  #hideOutputOf(words: string[]): void {
    if (this.#commandsRun.has(JSON.stringify(words))) return;
    this.#commandsRun.add(JSON.stringify(words));
    this.hide(firstLineOf(outputOf(words, { env: this.env, cwd: this.home, timeout: COMMAND_TIMEOUT })));
  }

  /**
   * Registers every secret that can be read without running a command. A watched command may print a secret
   * that this run never uses.
   */
  #hideStatic(): void {
    this.#hasHiddenStatic = true;
    for (const value of this.others()) this.hide(value);
    for (const secret of this.declared) {
      try {
        if (typeof secret === 'string' || !('command' in secret)) this.hide(this.#readStatic(secret));
      } catch {
        // The code that needs this secret reports that it cannot be read.
      }
    }
  }

  #readStatic(secret: Exclude<Secret, { command: unknown }>): string {
    if (typeof secret === 'string') return secret;
    if ('env' in secret) {
      const value = this.env[secret.env]?.trim();
      if (!value) throw new Error(`the variable ${secret.env} is not set`);
      return value;
    }
    const file = this.#fileOf(secret.file);
    const value = readText(file, MAX_SETTINGS_BYTES)?.trim();
    if (!value) throw new Error(`${file} is ${value === undefined ? 'missing' : 'empty'}`);
    return value;
  }

  async #read(secret: Secret, setting: string): Promise<string> {
    try {
      const value =
        typeof secret === 'object' && 'command' in secret
          ? await this.#run(scriptWords(secret.command))
          : this.#readStatic(secret);
      this.hide(value);
      return value;
    } catch (error) {
      throw new Problem(
        'secret',
        `${setting} cannot be read: ${messageOf(error).replace(/\.$/, '')}`,
        typeof secret === 'object' && 'file' in secret
          ? `Put the secret in a file that only you can read, and name that in ${setting}, then run: watchers doctor`
          : `Cron has no terminal and few variables: give ${setting} as { file = "..." } or as a command that never prompts, then run: watchers doctor`,
      );
    }
  }

  /** Runs a secret's command. Errors never quote stdout or stderr, because either may hold the secret. */
  async #run(words: string[]): Promise<string> {
    const result = await runChild(words, {
      env: this.env,
      cwd: this.home,
      signal: AbortSignal.timeout(COMMAND_TIMEOUT),
    });
    if (result.code !== 0)
      throw new Error(
        `its command ${describeEnd(result)}${result.code === 127 ? ' (not found on `path`)' : ''}`,
      );
    this.#commandsRun.add(JSON.stringify(words));
    const firstLine = firstLineOf(result.stdout.toString());
    if (!firstLine) throw new Error('its command printed nothing');
    return firstLine;
  }
}
