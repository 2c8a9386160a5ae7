import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from './environment.js';

export function userDirectory(env: Environment): string {
  return env.HOME || os.userInfo().homedir;
}

export function expandTilde(file: string, env: Environment): string {
  return file === '~' || file.startsWith('~/') ? userDirectory(env) + file.slice(1) : file;
}

/** Makes a path absolute. `~` is the user's home directory, and a relative path starts at `base`. */
export function absolutePath(file: string, base: string, env: Environment): string {
  return file.startsWith('/') ? file : path.resolve(base, expandTilde(file, env));
}

/** Makes a glob pattern absolute. The directory put in front is escaped, so that it is not read as a pattern. */
export function absoluteGlob(pattern: string, base: string, env: Environment): string {
  if (pattern.startsWith('/')) return pattern;
  const [start, rest] = pattern.startsWith('~/') ? [userDirectory(env), pattern.slice(2)] : [base, pattern];
  return path.join(start.replace(/[()[\]{}*?|!+@\\]/g, '\\$&'), rest);
}

/** Whether this is a plain file that we may use in that way. */
export function isFileFor(file: string, use: number): boolean {
  try {
    fs.accessSync(file, use);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export const isReadable = (file: string) => isFileFor(file, fs.constants.R_OK);

/** A file of the installed package. All built code lies directly in `dist/`. */
export function packageFile(relative: string): string {
  return path.join(import.meta.dirname, '..', relative);
}

export function packageVersion(): string {
  return (JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
