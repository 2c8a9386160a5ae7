import { objectSchema, SECRET_SCHEMA } from '../core/fields.js';
import { LEDGER_VERSION, LOOP_STATUSES } from '../core/loop.js';
import { OPTIONS, storedSchemaOf } from '../core/options.js';
import { STATUSES } from '../core/watcher.js';
import { sectionFields } from './config-fields.js';

const text = (description: string) => ({ description, type: 'string' });
const optionalText = (description: string) => ({ description, type: ['string', 'null'] });

export const watcherSchema = {
  title: 'A watcher: one entry of the array in state/watchers.json',
  type: 'object',
  required: [
    'id',
    'title',
    'kind',
    'config',
    'cadence_minutes',
    'escalate',
    'created_at',
    'expires_at',
    'status',
  ],
  properties: {
    id: { ...text('Unique in the registry'), minLength: 1, maxLength: 200 },
    kind: text('The name of a schema in kinds/'),
    config: { description: "The kind's keys", type: 'object' },
    ...Object.fromEntries(OPTIONS.map((option) => [option.storedAs, storedSchemaOf(option)])),
    created_at: text('A time; UTC if it has no offset'),
    status: { enum: STATUSES },
    next_check_at: optionalText('None means due'),
    last_error: optionalText('Why the last check failed'),
    last_near_miss: { description: 'What came close at the last check' },
    last_checked_at: optionalText('When it was last looked at'),
    armed_at: optionalText('Changes count from this time; created_at if absent'),
    _state: { description: 'Private bookkeeping', type: 'object' },
  },
};

export const ledgerSchema = {
  title: 'state/ledger.json',
  type: 'object',
  required: ['version', 'loops'],
  properties: {
    version: { type: 'integer', enum: [LEDGER_VERSION] },
    loops: {
      type: 'array',
      items: {
        type: 'object',
        required: ['id', 'title', 'status'],
        properties: {
          id: { type: 'string', minLength: 1 },
          title: text('What is owed'),
          status: { enum: LOOP_STATUSES },
          owner: optionalText('Who owes it'),
          due: optionalText('A time; UTC if it has no offset'),
          created_at: text('A time'),
          project: { description: 'Its project. Ignored unless of type string' },
          lead_days: {
            description: 'Notices go this many days before each due date',
            type: 'array',
            items: { type: 'integer', minimum: 0, maximum: 3660 },
          },
          repeat_every: text('Such as "monthly", "3 months" or "every Monday at 09:00"'),
          repeat_from: text('The first due date'),
          due_zone: text('The zone whose calendar counts for lead_days and repeat_every'),
          dated_at: text('When its dates were last given'),
          last_completed_at: text('When a date of a repeating loop was last completed'),
          reminder: { type: 'boolean', description: 'Each date gets one notice, and is never overdue' },
          from_phone: text('Names the message that made it'),
          notify: { description: 'The channels for its notices. Ignored unless a list' },
          urgent: { description: 'Its notices go through quiet hours and a pause. Ignored unless true' },
          nag_every: { description: 'How often a notice is repeated. Ignored unless a duration' },
          notes: {
            type: 'array',
            items: {
              type: 'object',
              required: ['at', 'text'],
              properties: {
                at: text('A time'),
                text: text('The note'),
                event: text('The event that left it'),
                watcher: text('Its watcher'),
              },
            },
          },
        },
      },
    },
  },
};

const table = { type: 'object' };

export const sectionSchemas = {
  top: objectSchema(sectionFields.top, {
    sweep: table,
    channels: table,
    mail: table,
    github: table,
    http: table,
    ledger: table,
    digest: table,
    browser: table,
    rdap: table,
    network: table,
    pings: table,
    projects: table,
  }),
  sweep: objectSchema(sectionFields.sweep),
  mail: objectSchema(sectionFields.mail),
  github: objectSchema(sectionFields.github),
  ledger: objectSchema(sectionFields.ledger),
  browser: objectSchema(sectionFields.browser),
  rdap: objectSchema(sectionFields.rdap),
  network: objectSchema(sectionFields.network),
  digest: objectSchema(sectionFields.digest),
  pings: objectSchema(sectionFields.pings),
  projects: objectSchema(sectionFields.projects),
  http: objectSchema(sectionFields.http, {
    headers: { type: 'object', additionalProperties: SECRET_SCHEMA },
  }),
};
