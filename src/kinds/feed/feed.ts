import { admitPattern } from '../../content/matching/lines.js';
import { placeOf, urlFacts, whyUrlInvalid } from '../http/address.js';
import { defineKind } from '../kind.js';
import type { Memory } from './check-feed.js';
import { fields } from './fields.js';

export const feed = defineKind<typeof fields, Memory>({
  summary: 'an RSS, Atom or JSON feed has a new item',
  example: 'https://blog.example/feed.xml --match "(?i)release" --then "Upgrade."',
  fields,
  facts: ({ url, match }) =>
    urlFacts(
      url,
      {
        reportsArrivals: true,
      },
      `has no new items${typeof match === 'string' ? ` with ${match}` : ''}`,
    ),
  title: ({ url, match }) => `${placeOf(url)} has a new item${match ? ` with ${match}` : ''}`,
  whyInvalid: whyUrlInvalid,
  admit: ({ match }) => admitPattern(match),
  check: async (config, memory, context) =>
    (await import('./check-feed.js')).checkFeed(config, memory, context),
});
