import { createRequire } from 'node:module';

/**
 * Loads a library on first use, synchronously. It is for libraries that few sweeps need, and whose callers
 * cannot await an `import()`.
 */
export function onFirstUse<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= createRequire(import.meta.url)(name) as Library);
}
