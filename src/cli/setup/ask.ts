import * as prompts from '@clack/prompts';
import { Problem, UserError } from '../../core/errors.js';
import { plain } from '../../core/text.js';

/** The user pressed Ctrl-C or Escape. */
export class Cancelled extends Error {}

async function answered<T>(asked: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await asked;
  if (prompts.isCancel(answer)) throw new Cancelled();
  return answer as Exclude<T, symbol>;
}

/** Breaks lines at spaces so that they fit 80 columns beside the frame. An address stays whole, so that it can be clicked. */
const wrapped = (text: string) => plain(text).replace(/(?=.{75})(.{1,74}|\S+) /g, '$1\n');

export const say = {
  step: (text: string) => prompts.log.step(wrapped(text)),
  info: (text: string) => prompts.log.message(wrapped(text)),
  good: (text: string) => prompts.log.success(wrapped(text)),
  bad: (text: string) => prompts.log.warn(wrapped(text)),
};

export const ask = {
  /** `whyWrong` refuses an answer. An empty answer is `fallback`, if there is one. */
  async text(
    message: string,
    {
      fallback,
      example = fallback,
      whyWrong,
    }: { fallback?: string; example?: string; whyWrong?: (text: string) => string | undefined } = {},
  ) {
    const validate = (typed = '') =>
      typed.trim() === ''
        ? fallback === undefined
          ? 'Type an answer.'
          : undefined
        : whyWrong?.(typed.trim());
    return (
      await answered(prompts.text({ message, placeholder: example, defaultValue: fallback, validate }))
    ).trim();
  },
  secret: async (message: string) =>
    (
      await answered(
        prompts.password({ message, validate: (typed) => (typed?.trim() ? undefined : 'Type or paste it.') }),
      )
    ).trim(),
  yes: (message: string, initialValue = true) => answered(prompts.confirm({ message, initialValue })),
  one: async <T extends string>(message: string, choices: Record<T, string>) =>
    (await answered(
      prompts.select({
        message,
        options: Object.entries<string>(choices).map(([value, label]) => ({ value, label })),
      }),
    )) as T,
};

/** Runs a step until it works or the user gives it up. */
export async function untilItWorks(
  step: () => Promise<void>,
  redact: (text: string) => string,
): Promise<void> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof UserError || error instanceof Problem)) throw error;
      say.bad(redact(error.message));
      if (!(await ask.yes('Nothing was saved. Try this step again?'))) return;
    }
  }
}
