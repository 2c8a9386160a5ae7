// A git worktree is a project of its own, since each may have its own agent. Once a worktree is removed, its main
// checkout inherits what is left of that project.

import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../core/errors.js';
import { own } from '../core/values.js';
import { readCache } from '../system/cache-file.js';
import { makePrivateDirectory } from '../system/disk.js';
import type { Home } from './home.js';

const MOST_KEPT = 1000;

/** Remembers which checkout a worktree belongs to, since nothing says so once it is gone. Returns `root`. */
export function noteWorktree({ files, world }: Home, root: string): string {
  try {
    const [, link] =
      /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/m.exec(fs.readFileSync(path.join(root, '.git'), 'utf8')) ?? [];
    const known = readCache(files.worktrees) ?? {};
    const main = link === undefined ? undefined : fs.realpathSync(path.resolve(root, link));
    if (main === undefined || known[root] === main) return root;
    makePrivateDirectory(files.state);
    const all = Object.entries({ ...known, [root]: main }).slice(-MOST_KEPT);
    world.disk.replaceUnflushed(files.worktrees, JSON.stringify(Object.fromEntries(all)));
  } catch (error) {
    // In a main checkout `.git` is a directory, and a sandbox may not let us write.
    if (!codeOf(error)) throw error;
  }
  return root;
}

const isRemoved = (root: string) => !fs.existsSync(path.join(root, '.git'));

/** The project in which a project's work goes on: for a removed worktree, that is its main checkout. */
export function heirOf({ files }: Home, project: string): string {
  const main = own(readCache(files.worktrees) ?? {}, project);
  return typeof main === 'string' && isRemoved(project) ? main : project;
}

const removed = new WeakMap<Home, Set<string | undefined>>();

export function removedWorktrees(home: Home): ReadonlySet<string | undefined> {
  const roots =
    removed.get(home) ??
    new Set(
      Object.entries(readCache(home.files.worktrees) ?? {}).flatMap(([root, main]) =>
        main === home.project && isRemoved(root) ? root : [],
      ),
    );
  removed.set(home, roots);
  return roots;
}
