import { perform } from '../actions/perform.js';
import { field, required } from '../core/fields.js';
import { LOOP_STATUSES } from '../core/loop.js';
import { listLoops, showLoop } from '../views/loops.js';
import { limited } from './fitting.js';
import { bare, limit, project, timezone } from './inputs.js';
import { outputs } from './outputs.js';
import { defineTool, READS } from './tool.js';

const id = required(bare(field.text('')));
const loopFields = {
  owner: field.text('Who owes it'),
  due: field.text('By when, such as "friday"; it may be years away'),
  lead: field.text('Notices this long before it, such as "90d,30d"'),
  repeat: field.text('Such as monthly, "every monday", "3 months after done", or none'),
  timezone,
};

export const ledgerTools = {
  ledger_add: defineTool({
    description: 'Open a loop: a promise that somebody owes.',
    fields: {
      title: required(field.text('What is owed')),
      ...loopFields,
      project: field.text('Its project'),
    },
    output: outputs.loop,
    effects: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    run: (home, input) => perform(home, 'addLoop', input),
  }),
  ledger_list: defineTool({
    description: 'The open loops, overdue first, each with its watchers.',
    fields: { all: field.flag('Closed ones too'), project, limit },
    output: outputs.loops,
    effects: READS,
    run: (home, input) => limited('loops', listLoops(home, input), input.limit),
  }),
  ledger_show: defineTool({
    description: 'One loop, with its notes and watchers.',
    fields: { id },
    output: outputs.loop,
    effects: READS,
    run: (home, input) => showLoop(home, input.id),
  }),
  ledger_update: defineTool({
    description: 'Change a loop. Closing it cancels its watchers.',
    fields: {
      id,
      status: field.choice('Its new status', LOOP_STATUSES),
      occurrence: field.text('To complete a repeating loop: its date that is done'),
      note: field.text('A note to add'),
      title: bare(field.text('')),
      owner: bare(loopFields.owner),
      due: bare(loopFields.due),
      lead: bare(loopFields.lead),
      repeat: bare(loopFields.repeat),
      timezone,
    },
    output: outputs.loop,
    effects: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
    run: (home, input) => perform(home, 'updateLoop', { ...input, name: input.id, needsOccurrence: true }),
  }),
};
