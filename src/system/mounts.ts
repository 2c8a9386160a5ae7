// A system call on a network mount whose server has gone may never return, and neither a timer nor exiting
// can end the call. So a child process, which can be abandoned, probes such a mount first.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { SECOND } from '../core/duration.js';
import { Problem } from '../core/errors.js';
import { randomId } from '../core/ids.js';
import { after } from './timers.js';

const REMOTE = /^(nfs4?|cifs|smb\w*|fuse|fuse\..*|9p|ceph|afs|glusterfs|lustre|davfs|virtiofs|autofs)$/;
const MOST_LINKS = 40;
const PROBE_TIMEOUT = 5 * SECOND;

/** The mounts that did not answer when this process last tried them. */
const silent = new Set<string>();

export const isWithin = (file: string, directory: string) =>
  file === directory || file.startsWith(directory === '/' ? '/' : `${directory}/`);

/** Where file systems that depend on a server are mounted. */
export function remoteMounts(): string[] {
  try {
    if (process.platform !== 'linux') return fs.readdirSync('/Volumes').map((name) => `/Volumes/${name}`);
    return fs
      .readFileSync('/proc/self/mounts', 'utf8')
      .split('\n')
      .map((line) => line.split(' '))
      .filter(([, point = '', type = '']) => REMOTE.test(type) && !/^\/($|proc\/|sys\/)/.test(point))
      .map(([, point = '']) =>
        point.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8))),
      );
  } catch {
    return [];
  }
}

function targetOf(link: string): string | undefined {
  try {
    return fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()
      ? fs.readlinkSync(link)
      : undefined;
  } catch {
    return undefined;
  }
}

/** The path with its links followed, as far as that can be done without touching one of the mounts. */
export function resolveOutside(
  file: string,
  mounts: readonly string[],
  known = new Map<string, string>(),
  links = 0,
): string {
  const parent = path.dirname(file);
  if (parent === file || links > MOST_LINKS) return file;
  if (!known.has(parent)) known.set(parent, resolveOutside(parent, mounts, known, links));
  const here = path.join(known.get(parent) as string, path.basename(file));
  const target = mounts.some((mount) => isWithin(here, mount)) ? undefined : targetOf(here);
  return target === undefined
    ? here
    : resolveOutside(path.resolve(path.dirname(here), target), mounts, known, links + 1);
}

/**
 * Probes a mount by looking up a random name, which no cache can hold. Gives the id of the stuck process if
 * the mount does not answer.
 */
export async function probeMount(mount: string): Promise<number | undefined> {
  const child = spawn('/bin/ls', ['-d', path.join(mount, randomId('.watchers', 10))], {
    cwd: '/',
    stdio: 'ignore',
  });
  return new Promise((resolve) => {
    const cancel = after(PROBE_TIMEOUT, () => {
      child.kill('SIGKILL');
      child.unref();
      resolve(child.pid);
    });
    const answered = () => {
      cancel();
      resolve(undefined);
    };
    child.on('exit', answered).on('error', answered);
  });
}

export function noteMount(mount: string, { answers }: { answers: boolean }): void {
  if (answers) silent.delete(mount);
  else silent.add(mount);
}

/** Throws if the file is on a mount that is known not to answer. */
export function requireAnswering(file: string): void {
  if (silent.size === 0) return;
  const real = resolveOutside(file, [...silent]);
  const mount = [...silent].find((each) => isWithin(real, each));
  if (mount)
    throw new Problem(
      'mount',
      `the mount at ${mount} does not answer`,
      'Check its server and the network, or mount it again.',
    );
}

/** Makes a test of whether a file lies on a network mount, which never touches that mount. */
export function remoteTest(): (file: string) => boolean {
  const mounts = remoteMounts();
  return (file) => mounts.some((mount) => isWithin(resolveOutside(file, mounts), mount));
}
