import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { perform } from '../actions/perform.js';
import { codeOf, DamagedState, explain, Problem, UnwritableState, UserError } from '../core/errors.js';
import { MIB } from '../core/limits.js';
import type { Home } from '../home/home.js';
import { pastAction } from '../views/past-actions.js';
import { applyChoice } from './forms/controls.js';
import { guard, hashOf } from './guard.js';
import { idIn, type FormHandler, type Outcome, type Page, type View } from './page.js';
import { addPage } from './pages/add.js';
import { askFirstPage, isTooSoon } from './pages/ask-first.js';
import { changePage, ignoreChange, leaveOutWords } from './pages/change.js';
import { editPage, editWatcher } from './pages/edit.js';
import {
  acknowledge,
  confirmMaybe,
  keepWatching,
  snoozeEvent,
  snoozePage,
  wakeEvent,
} from './pages/events.js';
import { addWatcher } from './pages/job.js';
import { ledgerPage, openLoop } from './pages/ledger.js';
import { lookAtAddress, pickLine } from './pages/look.js';
import { addNote, completeLoop, editLoop, endLoop, loopPage, reopenLoop } from './pages/loop.js';
import { addReminder } from './pages/reminder.js';
import { todayPage } from './pages/today.js';
import {
  cancelWatcher,
  checkNow,
  muteWatcher,
  renewAllExpiring,
  renewWatcher,
  watcherPage,
} from './pages/watcher.js';
import { watchersPage } from './pages/watchers.js';
import { documentOf, errorPage, ICON } from './parts/layout.js';
import { actionIdOf, Results } from './results.js';
import style from './style.css';

/** The routes that only read. */
const VIEWS: Record<string, View> = {
  '': todayPage,
  snooze: snoozePage,
  watchers: watchersPage,
  watcher: watcherPage,
  change: changePage,
  edit: editPage,
  add: addPage,
  ledger: ledgerPage,
  loop: loopPage,
};

/** The routes that change something, run something or use the network, and so take only a POST. */
const FORMS: Record<string, FormHandler> = {
  ack: acknowledge,
  confirm: confirmMaybe,
  snooze: snoozeEvent,
  wake: wakeEvent,
  keep: keepWatching,
  ignore: ignoreChange,
  'leave-out': leaveOutWords,
  check: checkNow,
  renew: renewWatcher,
  mute: muteWatcher,
  'renew-expiring': renewAllExpiring,
  cancel: cancelWatcher,
  edit: editWatcher,
  add: addWatcher,
  remind: addReminder,
  suggest: lookAtAddress,
  pick: pickLine,
  ledger: openLoop,
  loop: editLoop,
  note: addNote,
  complete: completeLoop,
  end: endLoop,
  reopen: reopenLoop,
};

const MOST_OUTCOMES_SHOWN = 30;

/** Splits an address of this site. Any other address stands for Today, so that no form can lead elsewhere. */
function parseAddress(given: string | null | undefined): [path: string, query: URLSearchParams] {
  const [path = '', query] = (given ?? '').replace(/^\.\//, '').split(/\?(.*)/s);
  return Object.hasOwn(VIEWS, path) ? [path, new URLSearchParams(query)] : ['', new URLSearchParams()];
}

const addressOf = (path: string, query: URLSearchParams) =>
  `${path || './'}${query.size > 0 ? `?${query.toString()}` : ''}`;

/** Carries a form out. A form in a row gets its outcome in that row's place. */
async function carryOut(
  name: string,
  action: FormHandler,
  home: Home,
  form: URLSearchParams,
  results: Results,
): Promise<Outcome | Page> {
  const [place, index] = form.get('row')?.split(':').map(Number) ?? [];
  const [path, query] = parseAddress(form.get('back'));
  if (isTooSoon(form))
    return askFirstPage(
      name,
      form,
      addressOf(path, query),
      results.outcome(query.getAll('done').at(-1) ?? ''),
    );
  const was = index === undefined ? undefined : (await VIEWS[path]?.(home, query))?.rows?.[index];
  applyChoice(form);
  const result = await action(home, form);
  return 'body' in result || result.to || !was || place === undefined
    ? result
    : { ...result, row: { place, was, of: idIn(form) } };
}

/** The address that shows what came of a form. */
function addressAfter(form: URLSearchParams, id: string, result: Outcome | Page): string {
  const [path, query] = parseAddress(('body' in result ? undefined : result.to) ?? form.get('back'));
  const earlier = query.getAll('done').slice(-MOST_OUTCOMES_SHOWN);
  query.delete('done');
  if ('body' in result) return addressOf(path, new URLSearchParams([...query, ['kept', id]]));
  for (const each of [...earlier, id]) query.append('done', each);
  return addressOf(path, query) + (result.row ? `#done-${id}` : '');
}

function failure(error: unknown): [title: string, ContentfulStatusCode] {
  if (error instanceof DamagedState || error instanceof UnwritableState || codeOf(error))
    return ['A file needs mending', 500];
  if (error instanceof UserError || error instanceof Problem) return ['That did not work', 400];
  return ['An unexpected error: please report it', 500];
}

export function appFor(openHome: () => Home, token: string): Hono {
  const app = new Hono();
  const root = `/${token}/`;
  const results = new Results();
  const refuse = (context: Context, title: string, text: string, status: ContentfulStatusCode) =>
    context.html(documentOf(errorPage(title, text)), status);
  const undo: FormHandler = async (home, form) => {
    const id = actionIdOf(idIn(form));
    const outcome = results.outcome(idIn(form));
    if (pastAction(home, id)?.isUndone) return { text: 'That was undone already.' };
    if (!outcome) return { text: 'Nothing was undone, since this page no longer knows that action.' };
    const { warnings } = await perform(home, 'undo', { id });
    return {
      text: `Undone: ${outcome.text.replace(/”[^”]*$/, '”.')}`,
      warnings,
      floats: outcome.row !== undefined,
    };
  };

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
      const kept = results.page(query.get('kept'));
      const page = kept ?? (await view(home, query));
      const outcomes = results.outcomes(query.getAll('done'), home);
      const own = new URLSearchParams([...query].filter(([name]) => name !== 'kept'));
      // After the Back button, a browser refills a form only if it was allowed to keep the page.
      if (path === 'add' && !kept) context.header('Cache-Control', 'private, no-cache');
      const html = documentOf(page, { home, query, here: addressOf(path, own), outcomes });
      return context.html(html, page.isRefusal ? 422 : 200);
    });
  for (const [path, action] of Object.entries({ ...FORMS, undo })) {
    app.post(root + path, async (context) => {
      if (!context.req.header('content-type')?.startsWith('application/x-www-form-urlencoded'))
        return refuse(context, 'That is not a form', 'Only the forms of this page are taken.', 415);
      const body = await context.req.text();
      const form = new URLSearchParams(body);
      // Each form has a random field, so only the same form has the same id.
      const id = hashOf(`${path}?${body}`).toString('hex', 0, 8);
      const home = { ...openHome(), caller: { source: 'page', ids: [actionIdOf(id)] } };
      const result = results.outcome(id) ?? (await carryOut(path, action, home, form, results));
      return context.redirect(
        addressAfter(form, results.keep(id, result), results.outcome(id) ?? result),
        303,
      );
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
