import { addJob } from './actions/add-job.js';
import { perform } from './actions/perform.js';
import type { ChangeReport } from './core/change.js';
import type {
  Applied,
  CheckReport,
  Confirmed,
  Exported,
  Ignored,
  InboxItem,
  Logs,
  LoopReport,
  Muted,
  Notified,
  Paused,
  Reading,
  Reminded,
  Snoozed,
  StatusReport,
  Stored,
  Suggestion,
  SweepReport,
  Today,
  Undone,
  WaitResult,
} from './core/reports.js';
import type {
  ApplyOptions,
  Edit,
  LoopChanges,
  NewJob,
  NewLoop,
  NewWatcher,
  Notification,
  ReminderOptions,
  Renewal,
  TypedWatcher,
  WaitOptions,
} from './core/requests.js';
import type { JsonObject } from './core/values.js';
import type { Entry } from './core/watcher.js';
import { openHome } from './home/home.js';
import { forProject } from './home/project.js';
import { sweep } from './runner/sweep.js';
import { wait, waitDuration } from './runner/wait.js';
import { realWorld } from './system/world.js';
import { check } from './views/check.js';
import { inbox } from './views/inbox.js';
import { asStored, entryOrLoop, list, show, showNamed } from './views/list.js';
import { logs } from './views/logs.js';
import { listLoops, showLoop } from './views/loops.js';
import { status } from './views/status.js';
import { today } from './views/today.js';

export { UserError } from './core/errors.js';
export type { ChangeReport } from './core/change.js';
export type { FieldNamer } from './core/errors.js';
export type { KindConfigs } from './core/kind-configs.js';
export type { Loop, LoopStatus, Note } from './core/loop.js';
export type { Message, MessageWatcher } from './core/message.js';
export type * from './core/reports.js';
export type * from './core/requests.js';
export type { MaybeReport } from './core/phase.js';
export type { Entry, Status } from './core/watcher.js';

/** The operations of the command line. An operation rejects with a `UserError` where its command would exit 2. */
export interface Watchers {
  add<Kind extends string, Config extends object = JsonObject>(
    watcher: TypedWatcher<Kind, Config>,
  ): Promise<Stored>;
  /** Makes a reminder, as `remind` does. */
  remind(when: string, text: string, options?: ReminderOptions): Promise<Reminded>;
  /** Starts a command, as `add run` and `add stream` do. */
  addJob(job: NewJob): Promise<Stored>;
  list(filter?: { all?: boolean; loop?: string; words?: string }): Promise<Entry[]>;
  show(id: string): Promise<Entry>;
  check(id: string): Promise<CheckReport>;
  /** Looks at a URL once, and gives the watchers that would fit it. */
  suggest(url: string): Promise<Suggestion[]>;
  /** A job's output so far. */
  logs(id: string, options?: { tail?: number }): Promise<Logs>;
  /** Each change of a watcher's number, oldest first. */
  readings(id: string): Promise<Reading[]>;
  cancel(id: string): Promise<Entry>;
  renew(id: string, renewal?: Renewal): Promise<Stored>;
  /** Renews the ongoing watchers that end within 30 days. */
  renewExpiring(renewal?: Omit<Renewal, 'date'>): Promise<Stored[]>;
  /** Makes the watchers agree with a TOML file of definitions. */
  apply(file: string, options?: ApplyOptions): Promise<Applied>;
  /** The active watchers, as a file for `apply`. */
  export(): Promise<Exported>;
  edit(id: string, changes: Edit): Promise<Stored>;
  sweep(options?: { force?: boolean; dryRun?: boolean }): Promise<SweepReport>;
  wait(ids: string | string[], options?: WaitOptions): Promise<WaitResult>;
  status(): Promise<StatusReport>;
  inbox(): Promise<InboxItem[]>;
  /** Acknowledges events. Each name is an event's id, or a watcher's id, key or title. */
  ack(names: string | string[], options?: { all?: boolean }): Promise<string[]>;
  /** Makes a maybe the trigger. The name is the maybe's id, or names a watcher to mean its newest maybe. */
  confirm(name: string): Promise<Confirmed>;
  /** An event's change, or a watcher's last one. With `all`, the last 50, oldest first. */
  diff(name: string, options?: { all?: boolean }): Promise<ChangeReport[]>;
  /** Says that a change was noise. The name is an event's id, or names a watcher to mean its last change. */
  ignore(name: string, words?: string): Promise<Ignored>;
  snooze(names: string | string[], options?: { until?: string; timezone?: string }): Promise<Snoozed>;
  /** Takes back the last action that a program took through the library, in this project and the past day. */
  undo(): Promise<Undone>;
  /** Sends a message of your own. */
  notify(text: string, options?: Notification): Promise<Notified>;
  pause(options: { until: string; timezone?: string }): Promise<Paused>;
  /** Holds the messages of these watchers, or with none those of the project, for planned work. */
  mute(names: readonly string[], options: { until: string; timezone?: string }): Promise<Muted>;
  /** Ends a pause, or with `names` the mute of those watchers. An empty list means the project. */
  resume(names?: readonly string[]): Promise<{ resumed: boolean }>;
  today(): Promise<Today>;
  /** The dates, deadlines and open loops, as iCalendar. */
  calendar(): Promise<string>;
  ledger: {
    add(title: string, details?: NewLoop): Promise<LoopReport>;
    list(filter?: { all?: boolean }): Promise<LoopReport[]>;
    show(id: string): Promise<LoopReport>;
    update(id: string, changes: LoopChanges): Promise<LoopReport>;
  };
}

/** `home` and `project` default as `--home` and `--project` do. Files are read afresh on each call. */
export function openWatchers({
  home: directory,
  project,
}: { home?: string; project?: string } = {}): Watchers {
  const world = realWorld();
  const home = () => forProject(openHome(world, directory), project);
  return {
    add: async (watcher) => perform(home(), 'add', { watcher: watcher as NewWatcher }),
    remind: async (when, text, options) => perform(home(), 'remind', { ...options, when, text }),
    addJob: async (job) => addJob(home(), job, { needsAllowlist: false }),
    list: async (filter) => list(home(), filter).map(({ entry }) => entry),
    show: async (id) => entryOrLoop(showNamed(home(), id)),
    check: async (id) => check(home(), id),
    suggest: async (url) => (await import('./actions/watchers/suggest.js')).suggestWatchers(home(), url),
    logs: async (id, options) => logs(home(), id, options),
    readings: async (id) => show(home(), id).readings,
    cancel: async (id) => (await perform(home(), 'cancel', { names: [id] }))[0].entry as Entry,
    renew: async (id, renewal) =>
      (await perform(home(), 'renew', { ...renewal, names: [id] })).renewed[0] as Stored,
    renewExpiring: async (renewal) => (await perform(home(), 'renew', { ...renewal })).renewed,
    apply: async (file, options) => perform(home(), 'apply', { ...options, file }),
    export: async () => (await import('./views/export.js')).exportDefinitions(home()),
    edit: async (name, changes) => asStored(await perform(home(), 'edit', { name, changes })),
    sweep: async (options) => sweep(openHome(world, directory), options),
    wait: async (ids, { timeout, every, ...options } = {}) =>
      wait(home(), [ids].flat(), {
        ...options,
        timeout: waitDuration('timeout', timeout),
        every: waitDuration('every', every),
      }),
    status: async () => status(home()),
    inbox: async () => inbox(home()),
    ack: async (names, options) => (await perform(home(), 'ack', { ...options, names })).acknowledged,
    confirm: async (name) => perform(home(), 'confirm', { name }),
    diff: async (name, options) => (await import('./views/diff.js')).diff(home(), name, options),
    ignore: async (name, words) => perform(home(), 'ignore', { name, words }),
    async snooze(names, options) {
      const { snoozed, until } = await perform(home(), 'snooze', { ...options, names });
      return { snoozed, until };
    },
    undo: async () => perform(home(), 'undo', {}),
    notify: async (text, options) => perform(home(), 'notify', { ...options, text }),
    pause: async (options) => perform(home(), 'pause', options),
    mute: async (names, options) => perform(home(), 'mute', { ...options, names }),
    resume: async (names) => perform(home(), 'resume', { names, isOfProject: names !== undefined }),
    async calendar() {
      const { calendarItems } = await import('./views/calendar.js');
      const { toICalendar } = await import('./views/icalendar.js');
      return toICalendar(calendarItems(home()), world.now());
    },
    today: async () => today(home()),
    ledger: {
      add: async (title, details) => perform(home(), 'addLoop', { ...details, title }),
      list: async (filter) => listLoops(home(), filter),
      show: async (id) => showLoop(home(), id),
      update: async (id, changes) => perform(home(), 'updateLoop', { ...changes, name: id }),
    },
  };
}
