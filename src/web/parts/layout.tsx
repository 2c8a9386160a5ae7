import type { Child } from 'hono/jsx';
import { plain } from '../../core/text.js';
import type { Home } from '../../home/home.js';
import type { Page } from '../page.js';
import { Advice } from './advice.js';
import { Warnings } from './answers.js';
import { OutcomeNotice } from './outcomes.js';
import { NO_VISIT, VisitContext } from './visit.js';

export const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="9" fill="#1f6f63"/><path d="M5 16q11-14 22 0-11 14-22 0z" fill="#fff"/><circle cx="16" cy="16" r="4" fill="#1f6f63"/></svg>';

const MENU = [
  ['today', './', 'Today'],
  ['watchers', 'watchers', 'Watchers'],
  ['ledger', 'ledger', 'Ledger'],
  ['add', 'add', 'Add'],
] as const;

function ConfigNotice({ home }: { home?: Home }) {
  return !home?.settings.problems.length ? null : (
    <div class="notice bad">
      <strong>Nothing can be added or edited until {home.files.config} is corrected.</strong>
      <Warnings lines={home.settings.problems} />
    </div>
  );
}

/**
 * Cleans the page's text, since JSX escapes markup but not characters that reverse the text's direction. The
 * values of inputs must stay as they are.
 */
const withPlainText = (html: string) =>
  html.replace(/<textarea[^<]*|<[^>]*>|([^<]+)/g, (whole, text?: string) => (text ? plain(text) : whole));

export function documentOf({ title, section, body }: Page, visit = NO_VISIT): string {
  const { home } = visit;
  const html = (
    <VisitContext.Provider value={visit}>
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · watchers`}</title>
          <link rel="stylesheet" href="style.css" />
          <link rel="icon" href="icon.svg" />
        </head>
        <body>
          <header class="top">
            <a class="skip" href="#main">
              Skip to the content
            </a>
            <a class="brand" href="./" aria-label="watchers">
              <img src="icon.svg" alt="" width="26" height="26" />
              <span>watchers</span>
            </a>
            {home?.project && <span class="tag">{home.project}</span>}
            <nav aria-label="Pages">
              {MENU.map(([name, href, label]) => (
                <a href={href} class={name} aria-current={name === section ? 'page' : undefined}>
                  {label}
                </a>
              ))}
            </nav>
          </header>
          <main id="main">
            <ConfigNotice home={home} />
            <OutcomeNotice />
            {body}
          </main>
        </body>
      </html>
    </VisitContext.Provider>
  );
  return `<!doctype html>${withPlainText(String(html as string))}`;
}

export function Heading({ title, under, children }: { title: string; under?: Child; children?: Child }) {
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {under && <p class="soft">{under}</p>}
      </div>
      {children && <div class="buttons">{children}</div>}
    </div>
  );
}

export function Section({ title, note, children }: { title: string; note?: Child; children?: Child }) {
  return (
    <section>
      <h2>
        {title} {note && <span class="soft">{note}</span>}
      </h2>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: Child }) {
  return (
    <div class="card empty">
      <strong>{title}</strong>
      {children && <p class="soft">{children}</p>}
    </div>
  );
}

export function errorPage(title: string, text: string): Page {
  const body = (
    <>
      <Heading title={title} />
      <p class="notice bad lines" role="alert">
        <span>
          <Advice text={text} />
        </span>
      </p>
      <p>
        <a href="./">Back to Today</a>
      </p>
    </>
  );
  return { title, body };
}
