import fs from 'node:fs';
import path from 'node:path';

export function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Where a program is: the name itself if it is a path, else the first match in `directories`. */
export function findProgram(name: string, directories: readonly string[]): string | undefined {
  const candidates = name.includes('/') ? [name] : directories.map((directory) => path.join(directory, name));
  return candidates.find(isExecutable);
}

/** The absolute directories of a PATH variable. */
export function directoriesOf(pathVariable = ''): string[] {
  return [...new Set(pathVariable.split(':').filter((directory) => directory.startsWith('/')))];
}
