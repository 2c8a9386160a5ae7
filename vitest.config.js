import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** By itself vitest starts with the largest files, and these small ones would then run on alone at the end. */
const SLOWEST = /crash-loop|docs\/examples|simulation|dead-mount/;

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(SLOWEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    setupFiles: ['test/support/setup.js'],
    // The OAuth server of the tests warns of each setting that is not fit for production.
    onConsoleLog: (text) => !text.includes('oidc-provider'),
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // Most tests wait for a process or a server, and share nothing with others in their worker.
    maxWorkers: 5,
    isolate: false,
    sequence: { sequencer: SlowestFirst },
  },
});
