import fs from 'node:fs';
import { runChild } from './child.js';

/** A process, told apart from a later one that was given the same id. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

interface Observed {
  started: string;
  /** The first letter of the process's state, as `ps` shows it. */
  state: string;
}

/** In a sandbox with pids of its own, /proc may still be that of the machine, where the same pid is another process. */
const isOwnProc = () => fs.readlinkSync('/proc/self') === String(process.pid);

/** Whether this process is in a pid namespace that ends with one command, and takes all its processes along. */
export function isInSandbox(): boolean {
  try {
    return (
      !isOwnProc() ||
      process.pid === 1 ||
      /^(bwrap|codex|firejail|nsjail)/.test(fs.readFileSync('/proc/1/comm', 'utf8'))
    );
  } catch {
    return false;
  }
}

async function observe(pid: number): Promise<Observed | undefined> {
  if (process.platform !== 'linux') {
    const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, signal: AbortSignal.timeout(5000) };
    const { stdout } = await runChild(['/bin/ps', '-o', 'state=,lstart=', '-p', String(pid)], options);
    const [, state, started] = /^\s*(\S)\S*\s+(.+)/.exec(stdout.toString()) ?? [];
    return state && started ? { state, started } : undefined;
  }
  try {
    if (!isOwnProc()) return undefined;
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The columns follow the program's name, which is in parentheses and may hold spaces.
    const columns = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return { state: columns[0] ?? '', started: `${boot}:${columns[19]}` };
  } catch {
    return undefined;
  }
}

export async function identify(pid: number): Promise<ProcessIdentity> {
  return { pid, started: (await observe(pid))?.started ?? 'gone' };
}

export async function stateOfProcess({
  pid,
  started,
}: ProcessIdentity): Promise<'running' | 'suspended' | 'gone'> {
  const observed = Number.isInteger(pid) && pid > 1 ? await observe(pid) : undefined;
  if (observed?.started !== started || /[ZX]/.test(observed.state)) return 'gone';
  return /t/i.test(observed.state) ? 'suspended' : 'running';
}

/** Whether a process of such a name runs on Linux. Where other users' processes are hidden, one may. */
export function mayRunProgram(name: RegExp): boolean {
  const nameOf = (pid: string) => {
    try {
      return fs.readFileSync(`/proc/${pid}/comm`, 'utf8').trim();
    } catch {
      return '';
    }
  };
  return (
    nameOf('1') === '' || fs.readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && name.test(nameOf(pid)))
  );
}
