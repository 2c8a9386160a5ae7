// The second half of a double click can land on the page that the first half has loaded.

import { SECOND } from '../../core/duration.js';
import { Form } from '../forms/controls.js';
import type { Outcome, Page } from '../page.js';
import { Heading } from '../parts/layout.js';

/** Whether a button that acts at once was pressed on a page too new for anybody to have read. */
export function isTooSoon(form: URLSearchParams): boolean {
  return form.has('press') && performance.now() - Number(form.get('shown') ?? -Infinity) < SECOND;
}

export function askFirstPage(action: string, form: URLSearchParams, back: string, first?: Outcome): Page {
  const label = form.get('press') ?? '';
  const body = (
    <div class="narrow">
      {first && (
        <p class="notice good" role="status">
          <strong>{first.text}</strong>
        </p>
      )}
      <Heading title="Did you mean to press this?" />
      <Form action={action} hidden={{ ...Object.fromEntries(form), press: undefined }} class="card stack">
        <p>
          <strong>{label}</strong>
        </p>
        <p class="soft">
          The page had only just appeared, so that may have been a double click. This {first && 'second '}
          press has done nothing.
        </p>
        <div class="buttons">
          <a class="button primary" href={back}>
            No, go back
          </a>
          <button name="press" value={label}>
            Yes, do it
          </button>
        </div>
      </Form>
    </div>
  );
  return { title: 'Did you mean to press this?', body };
}
