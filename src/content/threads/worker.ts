import { tasks } from './tasks.js';

export default function runTask({
  name,
  input,
}: {
  name: keyof typeof tasks;
  input: never;
}): Promise<unknown> {
  // After a failure jq's memory cannot be trusted. An uncaught error fails the task and makes the pool replace the thread.
  return new Promise((resolve) => {
    tasks[name](input).then(resolve, (error: unknown) =>
      setImmediate(() => {
        throw error;
      }),
    );
  });
}
