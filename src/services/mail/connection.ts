import { ImapFlow, type ImapFlowError, type ImapFlowOptions, type MailboxObject } from 'imapflow';

const ignore = () => {};

/**
 * This imapflow client throws on a throttle or a lost connection, where imapflow itself would wait or return nothing.
 */
export class Connection extends ImapFlow {
  #backoffMs: number | undefined;
  #lastRefusal: ImapFlowError | undefined;
  #lastResponse: { isOk: boolean; code?: string } = { isOk: true };

  constructor(options: ImapFlowOptions) {
    // When Microsoft throttles a command, imapflow logs the error and then sleeps for minutes before it throws.
    // The log is the only early notice. Without that notice, the check would still fail, but as a timeout.
    const warn = ({ err }: { err?: ImapFlowError }) => {
      if (err?.code === 'ETHROTTLE') this.#abandon(err);
      if (err?.responseText) this.#lastRefusal = err;
    };
    super({ ...options, logger: { debug: ignore, info: ignore, warn, error: ignore, fatal: ignore } });
    // The command in progress rejects with the same error. An 'error' event with no listener would end the process.
    this.on('error', ignore);
    this.on('response', ({ response, code }) => {
      this.#lastResponse = { isOk: response.toUpperCase() === 'OK', code };
    });
  }

  #abandon({ throttleReset = 0 }: ImapFlowError): void {
    this.#backoffMs = throttleReset;
    // Closing the connection interrupts imapflow's sleep, which has not begun yet when the error is logged.
    setImmediate(() => this.close());
  }

  /**
   * Tells how the server ended the last command. A result alone does not prove success, because imapflow treats
   * "NO Some of the requested messages no longer exist" as OK.
   */
  get lastResponse(): { isOk: boolean; code?: string } {
    return this.#lastResponse;
  }

  /** The server's words about a command for which imapflow logs the error and returns only `false`. */
  get lastRefusal(): ImapFlowError | undefined {
    return this.#lastResponse.isOk ? undefined : this.#lastRefusal;
  }

  throwIfThrottled(): void {
    if (this.#backoffMs !== undefined)
      throw Object.assign(new Error('it asked for a pause'), {
        code: 'ETHROTTLE',
        throttleReset: this.#backoffMs,
      });
  }

  /** Once the connection has closed, some imapflow commands return an empty result and do not throw. */
  throwIfLost(): void {
    this.throwIfThrottled();
    if (!this.usable) throw Object.assign(new Error('The connection closed'), { code: 'NoConnection' });
  }

  /** Returns the result of a command, or throws if the connection was throttled or lost while the command ran. */
  async checked<T>(command: Promise<T>): Promise<T> {
    const result = await command.finally(() => this.throwIfThrottled());
    this.throwIfLost();
    return result;
  }

  async openReadOnly(path: string): Promise<MailboxObject> {
    const folder = await this.checked(this.mailboxOpen(path, { readOnly: true }));
    if (!this.lastResponse.isOk) throw new Error('it did not open the folder');
    return folder;
  }
}
