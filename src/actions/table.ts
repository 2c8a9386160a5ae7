import { apply } from './apply/apply.js';
import { ack, reopen, snooze } from './events/ack.js';
import { answer, notify } from './events/notify.js';
import { mute, pause, resume } from './events/pause.js';
import { addLoop, updateLoop } from './loops/loops.js';
import { undo } from './undo.js';
import { addEntries } from './watchers/add-entries.js';
import { add } from './watchers/add.js';
import { cancel } from './watchers/cancel.js';
import { confirm } from './watchers/confirm.js';
import { edit } from './watchers/edit.js';
import { takeFollowUps } from './watchers/follow-up-folder.js';
import { ignore } from './watchers/ignore.js';
import { mended } from './watchers/mended.js';
import { move, remind } from './watchers/remind.js';
import { renew } from './watchers/renew.js';

/** All that a user can do to watchers, loops and events. */
export const actions = {
  add,
  addEntries,
  remind,
  move,
  edit,
  renew,
  cancel,
  confirm,
  ignore,
  mended,
  apply,
  takeFollowUps,
  ack,
  reopen,
  snooze,
  pause,
  mute,
  resume,
  notify,
  answer,
  addLoop,
  updateLoop,
  undo,
};

export type ActionName = keyof typeof actions;
export type InputOf<Name extends ActionName> = Parameters<(typeof actions)[Name]['prepare']>[1];
export type ResultOf<Name extends ActionName> = Parameters<(typeof actions)[Name]['words']>[0];
