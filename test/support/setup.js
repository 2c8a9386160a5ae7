import { expect } from 'vitest';

// `toMatchObject` takes a bare regular expression for an empty object, which anything matches.
expect.addEqualityTesters([
  (actual, expected) => {
    if (expected instanceof RegExp && !(actual instanceof RegExp))
      throw new Error(`Write expect.stringMatching(${expected}): a bare pattern checks nothing.`);
    return undefined;
  },
]);
