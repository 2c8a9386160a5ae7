import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/soak/*.soak.js'], testTimeout: 0, maxWorkers: 2, reporters: 'verbose' },
});
