import { tryLock } from 'fs-native-extensions';
import { withFile } from './disk.js';

/** Whether some process holds a lock on this file, or undefined if there is no such file. This works across pid namespaces. */
export function isLocked(file: string): boolean | undefined {
  try {
    return withFile(file, 'r', (descriptor) => !tryLock(descriptor, { shared: true }));
  } catch {
    return undefined;
  }
}
