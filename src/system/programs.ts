import fs from 'node:fs';
import path from 'node:path';
import { isFileFor } from './paths.js';

export const isExecutable = (file: string) => isFileFor(file, fs.constants.X_OK);

/** Where a program is: the name itself if it is a path, else the first match in `directories`. */
export function findProgram(name: string, directories: readonly string[]): string | undefined {
  const candidates = name.includes('/') ? [name] : directories.map((directory) => path.join(directory, name));
  return candidates.find(isExecutable);
}

/** The absolute directories of a PATH variable. */
export function directoriesOf(pathVariable = ''): string[] {
  return [...new Set(pathVariable.split(':').filter((directory) => directory.startsWith('/')))];
}
