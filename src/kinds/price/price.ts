import { keyed, type Wording } from '../../core/errors.js';
import { quoted } from '../../core/text.js';
import { placeOf, urlFacts, whyUrlInvalid } from '../http/address.js';
import { admitSelector } from '../http/http.js';
import { atMostOne, defineKind } from '../kind.js';
import { whyNotPicked } from '../pick-fields.js';
import type { Memory } from './check-price.js';
import { fields, leastFallFrom, type Config } from './fields.js';

const hasCondition = ({ below, drops, in_stock: inStock }: Config) => below !== undefined || drops || inStock;

function whyNoFall(config: Config): Wording | undefined {
  if (config.at_least === undefined) return undefined;
  if (!config.drops && (hasCondition(config) || !config.pick))
    return keyed`{at_least} says how far the price must fall, so it needs {drops}.`;
  const isSound = leastFallFrom(100, config) < (String(config.at_least).includes('%') ? 100 : Infinity);
  return isSound
    ? undefined
    : keyed`{at_least} ${quoted(config.at_least)} is neither a share below 100% nor an amount. Write it like 10% or 5.`;
}

export const price = defineKind<typeof fields, Memory>({
  summary: "a product's price is low or drops, or it is in stock",
  example: 'https://shop.example/kettle --below 40 --then "Order it."',
  fields,
  facts: ({ url, drops, pick }) =>
    urlFacts(url, { reportsState: !drops, hasDoubts: true, needsBaseline: pick !== undefined || undefined }),
  title({ url, below, drops, in_stock: inStock }) {
    const states = [inStock && 'in stock', drops && 'cheaper', below !== undefined && `below ${below}`];
    return `${placeOf(url)} is ${states.filter(Boolean).join(' and ')}`;
  },
  whyInvalid: (config, settings) =>
    whyUrlInvalid(config, settings) ??
    atMostOne(config, 'pick', 'selector') ??
    whyNotPicked(config) ??
    whyNoFall(config) ??
    (hasCondition(config) || config.pick
      ? undefined
      : keyed`price needs {below}, {drops} or {in_stock}, to say what to wait for.`),
  async admit(config) {
    await admitSelector(config.selector);
    if (!hasCondition(config)) config.drops = true;
  },
  check: async (config, memory, context) =>
    (await import('./check-price.js')).checkPrice(config, memory, context),
});
