import type { Instant } from '../core/time.js';
import { realDisk, type Disk } from './disk.js';
import type { Environment } from './environment.js';
import type { Requester } from './http.js';

/** The clock, the streams, the network and the writes to disk: all that a simulation needs to replace. */
export interface World {
  now(): Instant;
  env: Environment;
  cwd(): string;
  disk: Disk;
  request: Requester;
  /** Writes to standard output. The promise settles once the text is written, so that a receipt can follow. */
  print(text: string): Promise<void>;
  /** Writes a line for the user to standard error. */
  remark(line: string): void;
}

function writeTo(stream: NodeJS.WriteStream, text: string): Promise<void> {
  // The callback reports a closed pipe. Without a listener, the same error would also end the process.
  if (stream.listenerCount('error') === 0) stream.on('error', () => {});
  return new Promise((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
}

export function realWorld(): World & { remarksWritten(): Promise<void> } {
  let lastRemark = Promise.resolve();
  let requester: Promise<Requester> | undefined;
  return {
    now: () => Date.now(),
    env: process.env,
    cwd: () => process.cwd(),
    disk: realDisk,
    async request(request) {
      requester ??= import('./requester.js').then(({ openRequester }) => openRequester());
      return (await requester)(request);
    },
    print: (text) => writeTo(process.stdout, text),
    remark(line) {
      lastRemark = writeTo(process.stderr, `${line}\n`).catch(() => {});
    },
    remarksWritten: () => lastRemark,
  };
}
