import { isMainThread } from 'node:worker_threads';
import { serveApart } from './apart.js';
import { tasks } from './tasks.js';

interface Task {
  name: keyof typeof tasks;
  input: never;
}

if (isMainThread) serveApart(({ name, input }: Task) => tasks[name](input));

export default function runTask({ name, input }: Task): Promise<unknown> {
  // After a failure jq's memory cannot be trusted. An uncaught error fails the task and makes the pool replace the thread.
  return new Promise((resolve) => {
    tasks[name](input).then(resolve, (error: unknown) =>
      setImmediate(() => {
        throw error;
      }),
    );
  });
}
