import { keyed } from '../../core/errors.js';
import { placeOf, urlFacts, whyUrlInvalid } from '../http/address.js';
import { admitSelector } from '../http/http.js';
import { atMostOne, defineKind } from '../kind.js';
import type { Memory } from './check-price.js';
import { fields, type Config } from './fields.js';

const hasCondition = ({ below, drops, in_stock: inStock }: Config) => below !== undefined || drops || inStock;

export const price = defineKind<typeof fields, Memory>({
  summary: "a product's price is low or drops, or it is in stock",
  example: 'https://shop.example/kettle --below 40 --then "Order it."',
  fields,
  facts: ({ url, drops }) => urlFacts(url, { reportsState: !drops, hasDoubts: true }),
  title({ url, below, drops, in_stock: inStock }) {
    const states = [inStock && 'in stock', drops && 'cheaper', below !== undefined && `below ${below}`];
    return `${placeOf(url)} is ${states.filter(Boolean).join(' and ')}`;
  },
  whyInvalid: (config, settings) =>
    whyUrlInvalid(config, settings) ??
    atMostOne(config, 'pick', 'selector') ??
    (hasCondition(config) || config.pick
      ? undefined
      : keyed`price needs {below}, {drops} or {in_stock}, to say what to wait for.`),
  async admit(config, { home }) {
    await admitSelector(config.selector);
    if (config.pick === undefined) return;
    const implied = hasCondition(config) ? {} : { drops: true };
    await (
      await import('../http/pick.js')
    ).replacePick(config, config.pick, home, { isPrice: true, implied });
  },
  check: async (config, memory, context) =>
    (await import('./check-price.js')).checkPrice(config, memory, context),
});
