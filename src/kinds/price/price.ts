import { placeOf, urlHooks, whyUrlInvalid } from '../http/address.js';
import { admitSelector } from '../http/http.js';
import { defineKind } from '../kind.js';
import type { Memory } from './check-price.js';
import { fields } from './fields.js';

export const price = defineKind<typeof fields, Memory>({
  summary: "a product's price is low or drops, or it is in stock",
  example: 'https://shop.example/kettle --below 40 --escalate "Order it."',
  fields,
  ...urlHooks,
  title({ url, below, drops, in_stock: inStock }) {
    const states = [inStock && 'in stock', drops && 'cheaper', below !== undefined && `below ${below}`];
    return `${placeOf(url)} is ${states.filter(Boolean).join(' and ')}`;
  },
  whyInvalid: (config, settings) =>
    whyUrlInvalid(config, settings) ??
    (config.below !== undefined || config.drops || config.in_stock
      ? undefined
      : 'price needs below, drops or in_stock, to say what to wait for.'),
  admit: ({ selector }) => admitSelector(selector),
  reportsState: ({ drops }) => !drops,
  check: async (config, memory, context) =>
    (await import('./check-price.js')).checkPrice(config, memory, context),
});
