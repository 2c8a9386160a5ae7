// The actions as plain functions, for the tests that run them in their own process.
import { perform } from '../../src/actions/perform.js';

export const add = (home, watcher) => perform(home, 'add', { watcher });
export const edit = (home, name, changes) => perform(home, 'edit', { name, changes });
export const renew = async (home, name, renewal) =>
  (await perform(home, 'renew', { ...renewal, names: [name] })).renewed[0];
export const cancel = async (home, name) => (await perform(home, 'cancel', { names: [name] }))[0];
export const confirm = (home, name) => perform(home, 'confirm', { name });
export const apply = (home, file, options) => perform(home, 'apply', { ...options, file });
export const ack = (home, names, options) => perform(home, 'ack', { ...options, names });
export const snooze = (home, names, options) => perform(home, 'snooze', { ...options, names });
export const pause = (home, options) => perform(home, 'pause', options);
export const resume = (home) => perform(home, 'resume', {});
export const addLoop = (home, title, details) => perform(home, 'addLoop', { ...details, title });
export const updateLoop = (home, name, changes) => perform(home, 'updateLoop', { ...changes, name });
export const undo = (home) => perform(home, 'undo', {});
