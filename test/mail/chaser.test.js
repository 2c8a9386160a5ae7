import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../support/home.js';
import { setUp } from '../support/imap.js';
import { EVE, replyTo, sent } from '../support/sent-mail.js';

const ID = 'inv17@example.com';

test('a chaser closes the late notice and gives as long again, but never past the expiry', async () => {
  const { box, t } = await setUp();
  // Dovecot takes no date in the future, and searches by its own clock, so the story lies within the last day.
  t.travel(-20 * HOUR);
  await box.receive(sent(ID, { at: t.now - HOUR }));
  const { id } = await t.json(
    'add',
    'reply',
    'invoice',
    '17',
    '--by',
    '4h',
    '--expires',
    '14h',
    '--nag',
    '2h',
  );
  const [{ expires_at: expiry, late_at: first }] = t.registry;
  const open = async () => (await t.json('inbox')).map(({ type }) => type);
  const chase = async (name, more) => {
    t.travel(10 * MINUTE);
    const at = t.now;
    await box.receive(sent(name, { subject: 'Re: Invoice 17', headers: replyTo(ID), at, ...more }));
    t.travel(10 * MINUTE);
    expect(await t.told()).toEqual([]);
    return at;
  };

  await chase('early@example.com');
  t.travel(4 * HOUR);
  expect(await t.told()).toEqual([`late ${id}`]);
  await chase('aside@example.com', { to: EVE });
  expect([await open(), t.registry[0].late_at]).toEqual([['late'], first]);

  const at = await chase('second@example.com');
  expect(await open()).toEqual([]);
  expect(Math.abs(Date.parse(t.registry[0].late_at) - at - 4 * HOUR)).toBeLessThan(MINUTE);
  t.travel(2 * HOUR);
  expect(await t.told()).toEqual([]);
  t.travel(4 * HOUR);
  expect(await t.told()).toEqual([`late ${id}`]);

  await chase('third@example.com');
  expect([await open(), t.registry[0].late_at, t.registry[0].expires_at]).toEqual([[], undefined, expiry]);
  t.travel(4 * HOUR);
  expect(await t.told()).toEqual([`expired ${id}`]);
});
