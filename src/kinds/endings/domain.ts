import { DAY } from '../../core/duration.js';
import { field, required } from '../../core/fields.js';
import { defineKind } from '../kind.js';

export const domain = defineKind({
  summary: "a domain's registration ends soon",
  example: 'shop.example --then "Renew it."',
  fields: {
    name: required(field.text('The domain', { maxLength: 2000 })),
    lead_days: field.integer('Days before its end; default 30', { maximum: 3660 }),
  },
  title: ({ name }) => `The domain ${name} needs renewing`,
  async admit(config) {
    config.name = (await import('./check-domain.js')).registeredName(config.name);
  },
  facts: ({ name }) => ({
    reportsState: true,
    lane: { name: 'rdap', width: 2 },
    link: typeof name === 'string' ? `https://${name}/` : undefined,
    defaultLife: 365 * DAY,
    defaultCadence: DAY,
  }),
  check: async ({ name, lead_days: leadDays = 30 }, _memory, context) =>
    (await import('./check-domain.js')).checkDomain(name, leadDays, context),
});
