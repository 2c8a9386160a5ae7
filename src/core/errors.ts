/** Bad usage, input, config or state. The message is for the user, and the exit code is 2. */
export class UserError extends Error {}

/** A state file that cannot be trusted. It is left as it is. */
export class DamagedState extends UserError {}

/** State that must not be written to: a newer version made it, or the disk refuses. */
export class UnwritableState extends UserError {}

/** Why a check or a send could not be done. Failures with the same `category` have the same kind of cause. */
export class Problem extends Error {
  /** The service asked not to be called before this. */
  retryAt: number | undefined;

  constructor(
    readonly category: string,
    detail: string,
    readonly fix: string,
  ) {
    super(detail);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The error with its fix, when it has one. */
export function explain(error: unknown): string {
  return error instanceof Problem ? `${error.message}. ${error.fix}` : messageOf(error);
}

/** Puts the flag or field that a value came from in front of what is wrong with it. */
export function labelled(label: string, error: unknown): unknown {
  return error instanceof UserError ? new UserError(`${label}: ${error.message}`) : error;
}

export function withLabel<T>(label: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw labelled(label, error);
  }
}

/** What `read` refuses with, if it does. */
export function refusalOf(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
