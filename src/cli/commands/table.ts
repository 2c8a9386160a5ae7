import type { Cli } from '../define.js';
import { defineAck } from './ack.js';
import { defineAdd } from './add.js';
import { defineAllow } from './allow.js';
import { defineApply } from './apply.js';
import { defineCalendar } from './calendar.js';
import { defineCancel } from './cancel.js';
import { defineCheck } from './check.js';
import { defineCompletion } from './completion.js';
import { defineConfirm } from './confirm.js';
import { defineCron } from './cron.js';
import { defineDiff } from './diff.js';
import { defineDoctor } from './doctor.js';
import { defineEdit } from './edit.js';
import { defineExport } from './export.js';
import { defineHistory } from './history.js';
import { defineIgnore } from './ignore.js';
import { defineInbox } from './inbox.js';
import { defineInit } from './init.js';
import { defineLedger } from './ledger.js';
import { defineList } from './list.js';
import { defineLive } from './live.js';
import { defineLogin } from './login.js';
import { defineLogs } from './logs.js';
import { defineMcp } from './mcp.js';
import { defineMute } from './mute.js';
import { defineNotifyTest } from './notify-test.js';
import { defineNotify } from './notify.js';
import { definePause } from './pause.js';
import { definePing } from './ping.js';
import { definePrune } from './prune.js';
import { defineRecipe } from './recipe.js';
import { defineRemind } from './remind.js';
import { defineRenew } from './renew.js';
import { defineResume } from './resume.js';
import { defineServe } from './serve.js';
import { defineSetup } from './setup.js';
import { defineShow } from './show.js';
import { defineSnooze } from './snooze.js';
import { defineStatus } from './status.js';
import { defineSweep } from './sweep.js';
import { defineToday } from './today.js';
import { defineUndo } from './undo.js';
import { defineWait } from './wait.js';

/**
 * Every command, grouped by task in the order of `watchers --help`. Each command is defined in the file of its
 * name.
 */
export const commandGroups: Record<string, Record<string, (cli: Cli) => void>> = {
  'Watch something': {
    remind: defineRemind,
    add: defineAdd,
    list: defineList,
    show: defineShow,
    check: defineCheck,
    edit: defineEdit,
    renew: defineRenew,
    cancel: defineCancel,
    apply: defineApply,
    export: defineExport,
  },
  'Deal with what happened': {
    today: defineToday,
    serve: defineServe,
    inbox: defineInbox,
    ack: defineAck,
    confirm: defineConfirm,
    diff: defineDiff,
    ignore: defineIgnore,
    snooze: defineSnooze,
    pause: definePause,
    mute: defineMute,
    resume: defineResume,
    undo: defineUndo,
    history: defineHistory,
  },
  'Dates that are far off, or come again': { ledger: defineLedger, calendar: defineCalendar },
  'Scripts and agents': {
    wait: defineWait,
    logs: defineLogs,
    notify: defineNotify,
    ping: definePing,
    recipe: defineRecipe,
    mcp: defineMcp,
  },
  'Set up': {
    setup: defineSetup,
    login: defineLogin,
    init: defineInit,
    cron: defineCron,
    'notify-test': defineNotifyTest,
    allow: defineAllow,
    completion: defineCompletion,
  },
  'Keep it working': {
    status: defineStatus,
    doctor: defineDoctor,
    sweep: defineSweep,
    live: defineLive,
    prune: definePrune,
  },
};
