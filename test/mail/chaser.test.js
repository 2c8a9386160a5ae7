import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../support/home.js';
import { setUp } from '../support/imap.js';
import { EVE, replyTo, sent } from '../support/sent-mail.js';

const ID = 'inv17@example.com';

test('a chaser closes the late notice and gives as long again, but never past the expiry', async () => {
  const { box, t } = await setUp();
  // Dovecot takes no date in the future for a mail, so the story begins in the past.
  t.travel(-10 * DAY);
  await box.receive(sent(ID, { at: t.now - DAY }));
  const { id } = await t.json(
    'add',
    'reply',
    'invoice',
    '17',
    '--by',
    '2d',
    '--expires',
    '7d',
    '--nag',
    '1d',
  );
  const [{ expires_at: expiry, late_at: first }] = t.registry;
  const open = async () => (await t.json('inbox')).map(({ type }) => type);
  const chase = async (name, more) => {
    t.travel(HOUR);
    const at = t.now;
    await box.receive(sent(name, { subject: 'Re: Invoice 17', headers: replyTo(ID), at, ...more }));
    t.travel(HOUR);
    expect(await t.told()).toEqual([]);
    return at;
  };

  await chase('early@example.com');
  t.travel(2 * DAY);
  expect(await t.told()).toEqual([`late ${id}`]);
  await chase('aside@example.com', { to: EVE });
  expect([await open(), t.registry[0].late_at]).toEqual([['late'], first]);

  const at = await chase('second@example.com');
  expect(await open()).toEqual([]);
  expect(Math.abs(Date.parse(t.registry[0].late_at) - at - 2 * DAY)).toBeLessThan(MINUTE);
  t.travel(DAY);
  expect(await t.told()).toEqual([]);
  t.travel(2 * DAY);
  expect(await t.told()).toEqual([`late ${id}`]);

  await chase('third@example.com');
  expect([await open(), t.registry[0].late_at, t.registry[0].expires_at]).toEqual([[], undefined, expiry]);
  t.travel(2 * DAY);
  expect(await t.told()).toEqual([`expired ${id}`]);
});
