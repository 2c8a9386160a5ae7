import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { codeOf, DamagedState, explain, Problem, UnwritableState, UserError } from '../core/errors.js';
import { MIB } from '../core/limits.js';
import type { Home } from '../store/home.js';
import { guard } from './guard.js';
import type { Action, Page, View } from './page.js';
import { addPage, addWatcher, suggestFor } from './pages/add.js';
import { editPage, editWatcher } from './pages/edit.js';
import { addNote, completeLoop, ledgerPage, loopPage, openLoop } from './pages/ledger.js';
import { acknowledge, confirmMaybe, keepWatching, snoozeEvent, todayPage } from './pages/today.js';
import { cancelWatcher, checkNow, renewWatcher, watcherPage } from './pages/watcher.js';
import { watchersPage } from './pages/watchers.js';
import { documentOf, errorPage, ICON } from './parts/layout.js';
import { Submissions } from './submissions.js';
import style from './style.css';

/** The routes that only read. */
const VIEWS: Record<string, View> = {
  '': todayPage,
  watchers: watchersPage,
  watcher: watcherPage,
  edit: editPage,
  add: addPage,
  ledger: ledgerPage,
  loop: loopPage,
};

/** The routes that change something, run something or use the network, and so take only a POST. */
const ACTIONS: Record<string, Action> = {
  ack: acknowledge,
  confirm: confirmMaybe,
  snooze: snoozeEvent,
  keep: keepWatching,
  check: checkNow,
  renew: renewWatcher,
  cancel: cancelWatcher,
  edit: editWatcher,
  add: addWatcher,
  suggest: suggestFor,
  ledger: openLoop,
  note: addNote,
  complete: completeLoop,
};

function failure(error: unknown): [title: string, ContentfulStatusCode] {
  if (error instanceof DamagedState || error instanceof UnwritableState || codeOf(error))
    return ['A file needs mending', 500];
  if (error instanceof UserError || error instanceof Problem) return ['That did not work', 400];
  return ['An unexpected error: please report it', 500];
}

export function appFor(openHome: () => Home, token: string): Hono {
  const app = new Hono();
  const root = `/${token}/`;
  const submissions = new Submissions();
  const refuse = (context: Context, title: string, text: string, status: ContentfulStatusCode) =>
    context.html(documentOf(errorPage(title, text)), status);
  const statusOf = ({ isRefusal }: Page) => (isRefusal ? 422 : 200);

  app.use(guard(token));
  app.use(
    bodyLimit({
      maxSize: MIB,
      onError: (context) =>
        refuse(context, 'That is too much', 'A form may hold 1 MiB. Go back, and shorten it.', 413),
    }),
  );
  app.get(`/${token}`, (context) => context.redirect(root));
  app.get(`${root}style.css`, (context) =>
    context.body(style, 200, { 'Content-Type': 'text/css; charset=utf-8' }),
  );
  app.get(`${root}icon.svg`, (context) => context.body(ICON, 200, { 'Content-Type': 'image/svg+xml' }));

  for (const [path, view] of Object.entries(VIEWS))
    app.get(root + path, async (context) => {
      const query = new URL(context.req.url).searchParams;
      const home = openHome();
      const outcome = await submissions.takeOutcome(query.get('done') ?? '');
      return context.html(documentOf(await view(home, query), home, outcome));
    });

  for (const [path, action] of Object.entries(ACTIONS)) {
    app.post(root + path, async (context) => {
      if (!context.req.header('content-type')?.startsWith('application/x-www-form-urlencoded'))
        return refuse(context, 'That is not a form', 'Only the forms of this page are taken.', 415);
      const body = await context.req.text();
      const home = openHome();
      const [id, result] = await submissions.once(`${path}?${body}`, () =>
        action(home, new URLSearchParams(body)),
      );
      if (!('to' in result)) return context.html(documentOf(result, home), statusOf(result));
      return context.redirect(`${result.to}${result.to.includes('?') ? '&' : '?'}done=${id}`, 303);
    });
    app.all(root + path, (context) => {
      context.header('Allow', path in VIEWS ? 'GET, POST' : 'POST');
      return refuse(context, 'Nothing was done', 'This takes a button of the page, not a link.', 405);
    });
  }

  app.notFound((context) =>
    refuse(context, 'There is no such page', 'Check the address, or use the menu.', 404),
  );
  // Nothing is logged, since every path holds the token.
  app.onError((error, context) => {
    const [title, status] = failure(error);
    return refuse(context, title, explain(error), status);
  });
  return app;
}
