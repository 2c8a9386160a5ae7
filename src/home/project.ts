// Several projects may share one home. A project is only a name on a watcher or a loop.

import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../core/errors.js';
import { quoted } from '../core/text.js';
import { textOr, type Entry } from '../core/watcher.js';
import type { Home } from './home.js';
import { noteWorktree, removedWorktrees } from './worktrees.js';

/** A watcher, a loop, or a watcher's part in a message. A `project` that is not text is the user's own field. */
type Owned = { project?: unknown };

export const projectOf = ({ project }: Owned) => textOr(project, undefined);

/** Resolves a typed project. "." stands for the root of the current repository, or else for the current directory. */
function projectNamed(typed: string, home: Home): string {
  const { world } = home;
  if (typed.trim() === '')
    throw new UserError((name) => `${name('project')} is empty. Give a name, or a dot for this repository.`);
  if (typed !== '.') return typed;
  for (let directory = world.cwd(); ; directory = path.dirname(directory)) {
    if (fs.existsSync(path.join(directory, '.git'))) return noteWorktree(home, directory);
    if (directory === path.dirname(directory)) return world.cwd();
  }
}

/** Resolves the project that a request names. A server that is confined to one project refuses any other. */
export function allowedProject(typed: string, home: Home): string {
  const project = projectNamed(typed, home);
  if (isWithinReach({ project }, home)) return project;
  throw new UserError(
    (name) =>
      `${name('project')} cannot be ${quoted(typed)}: this server has only ${quoted(home.project)}. Give that one.`,
  );
}

/** Limits a home to the typed project, or else to WATCHERS_PROJECT. With neither, the home shows all projects. */
export function forProject(home: Home, typed: string | undefined, { isConfined = false } = {}): Home {
  const name = typed ?? (home.world.env.WATCHERS_PROJECT || undefined);
  return name === undefined ? home : { ...home, project: projectNamed(name, home), isConfined };
}

/** Whether a watcher or loop is in the home's project, and so is listed and found by its key or title. */
export function isInProject(owned: Owned, home: Home): boolean {
  const { project } = home;
  return (
    project === undefined || projectOf(owned) === project || removedWorktrees(home).has(projectOf(owned))
  );
}

/** Whether a watcher or loop may be reached by its id. */
export function isWithinReach(owned: Owned, home: Home): boolean {
  return !home.isConfined || isInProject(owned, home);
}

/** A key belongs to one active watcher within a project. */
export const scopedKey = (entry: Pick<Entry, 'key' | 'project'>) =>
  JSON.stringify([projectOf(entry), entry.key]);
