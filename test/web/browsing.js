import { AxeBuilder } from '@axe-core/playwright';
import { afterAll, beforeAll, expect, onTestFinished, test as anyTest } from 'vitest';
import { has } from '../support/home.js';
import { CHROMIUM, launch } from './chromium.js';
import { serve } from './serving.js';

export const test = anyTest.skipIf(!has(CHROMIUM));
export const PHONE = { viewport: { width: 360, height: 700 } };

export const html = (body) => ({ headers: { 'content-type': 'text/html' }, body });

export function product(price, availability = 'InStock') {
  const offers = { '@type': 'Offer', price, priceCurrency: 'EUR', availability };
  const data = JSON.stringify({ '@type': 'Product', name: 'Kettle', offers });
  return html(`<script type="application/ld+json">${data}</script><p>Kettle</p>`);
}

/** Starts one browser for a file's tests. The result opens a home's page in it, with JavaScript off by default. */
export function useBrowser() {
  let browser;
  beforeAll(async () => void (browser = has(CHROMIUM) ? await launch() : undefined));
  afterAll(() => browser?.close());
  return async function open(t, options = { javaScriptEnabled: false }) {
    const [{ url }, context] = await Promise.all([serve(t), browser.newContext(options)]);
    onTestFinished(() => context.close());
    context.setDefaultTimeout(20_000);
    const page = await context.newPage();
    const text = () => page.locator('main').innerText();
    async function activate(role, name) {
      // Making the page look old spares each press the second for which its buttons ask first.
      await page
        .locator('[name=shown]')
        .evaluateAll((inputs) => inputs.forEach((input) => (input.value = '-9999')));
      await Promise.all([page.waitForEvent('load'), page.getByRole(role, { name }).first().press('Enter')]);
      return text();
    }
    return {
      page,
      text,
      go: (address) => page.goto(new URL(address, url).href).then(text),
      async fill(values) {
        for (const [label, value] of Object.entries(values))
          await page.getByLabel(label, { exact: true }).fill(value);
      },
      press: (name) => activate('button', name),
      follow: (name) => activate('link', name),
      unfold: (summary) => page.getByText(summary).press('Enter'),
      /** Each error on the page, by the name of its input. */
      errors: () =>
        page
          .locator('.error')
          .evaluateAll((all) =>
            Object.fromEntries(all.map(({ id, innerText }) => [id.slice(6, -6), innerText])),
          ),
    };
  };
}

/** The page shows its part, speaks in no flags, fits a phone, and passes axe. */
export async function expectSound(page, shown) {
  expect(await page.locator('main').innerText()).toMatch(shown);
  expect((await page.locator('.hint, .error, .warnings').allTextContents()).join('\n')).not.toMatch(
    / --[a-z]/,
  );
  expect(await page.evaluate('document.documentElement.scrollWidth'), String(shown)).toBe(360);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const faults = violations.map((each) => `${each.id}: ${each.nodes[0].html}`);
  expect.soft(faults, String(shown)).toEqual([]);
}
