// Measures picking and ignoring on real pages. Give it a folder that has `series` and `shops`, as docs/performance.md describes.
import fs from 'node:fs';
import path from 'node:path';
import { compare } from '../src/content/changes/compare.js';
import { choiceFor, linesWith } from '../src/content/follow/choose.js';
import { LineIndex } from '../src/content/follow/place.js';
import { pick } from '../src/content/pick.js';
import { guessPrice } from '../src/content/prices/guess.js';
import { readPrice } from '../src/content/prices/read-price.js';
import { SOLD_OUT, writtenPrice } from '../src/content/prices/written-price.js';
import { followPick } from '../src/kinds/picking.js';

const [folder, most = Infinity] = process.argv.slice(2);
const bodyOf = (...names) => ({
  bytes: fs.readFileSync(path.join(folder, ...names)),
  contentType: 'text/html',
});
const expected = (set) =>
  Object.entries(JSON.parse(fs.readFileSync(path.join(folder, set, 'expected.json'), 'utf8')));
const context = { home: { secrets: { redact: (text) => text } } };
const evenly = (all, count) =>
  all.filter((_each, index) => index % Math.ceil(all.length / count) === 0 || all.length <= count);
const tallies = {};
function tally(trial, outcome, about) {
  tallies[trial] = { ...tallies[trial], [outcome]: (tallies[trial]?.[outcome] ?? 0) + 1 };
  if (process.env.VERBOSE && !/^(right|quiet, then told|first)/.test(outcome))
    console.log(trial, outcome, about);
}

/** Follows one line through versions. The last version has the line changed to `changed`. */
function trial(config, versions, isRight, isNumber = false) {
  let [memory, first] = [];
  for (const [index, lines] of versions.entries()) {
    const found = followPick({ config, text: lines.join('\n'), where: '', isNumber, memory, context });
    memory = { lasting: found.lasting };
    const read = isNumber ? (found.price ?? writtenPrice(found.text ?? '')).amount : found.text;
    first ??= read;
    if (index < versions.length - 1 && found.maybe) return ['an early maybe', found.maybe.why];
    if (index < versions.length - 1 && read !== first) return ['FALSE', read];
    if (index === versions.length - 1)
      return [
        found.maybe
          ? 'quiet, then a maybe'
          : read === first
            ? 'SILENT'
            : isRight(read)
              ? 'quiet, then told'
              : 'WRONG',
        found.maybe?.why,
      ];
  }
}

const NEW_WORDS = 'Quite other words';
for (const [name, marks] of expected('series')) {
  const files = fs.readdirSync(path.join(folder, 'series', name)).toSorted();
  const read = await Promise.all(
    files.map((file) => pick(bodyOf('series', name, file), { isCompared: true })),
  );
  const versions = read.map(({ text }) => text.split('\n'));
  const page = new LineIndex(versions[0]);
  const same = (lines, line) => lines.flatMap((each, at) => (each === line ? at : []));
  const lasting = [...versions[0].keys()].filter((at) =>
    versions.every((lines) => lines.includes(versions[0][at])),
  );
  for (const at of evenly(lasting, Number(most))) {
    const line = versions[0][at];
    const config = choiceFor(page, at, line.slice(0, 200).replace(/(?<=.{190})\s\S*$/, ''));
    // Which of several like lines is the same one in the last version is known only if their number has not changed.
    const [before, after] = [same(versions[0], line), same(versions.at(-1), line)];
    if (before.length !== after.length) continue;
    const changed = versions.at(-1).with(after[before.indexOf(at)], NEW_WORDS);
    const [outcome, why] = config
      ? trial(config, [...versions, changed], (text) => text.includes(NEW_WORDS))
      : ['refused'];
    tally(`series: ${before.length > 1 ? 'repeated' : 'unique'} line`, outcome, [
      why,
      name,
      line.slice(0, 60),
      config?.near,
    ]);
  }

  let noise = [];
  const times = new Map();
  for (let index = 1; index < read.length; index++) {
    const [before, after] = [read[index - 1].compared, read[index].compared];
    const { lines, lessons } = await compare({ before, after, rules: { noise } });
    const counted = lines.filter(({ minor }) => !minor);
    if (marks[index] === 'V') tally('series: new wording', counted.length > 0 ? 'right' : 'SILENT', name);
    if (marks[index] !== '.') continue;
    noise = [...new Set([...noise, ...lessons.flat()])];
    for (const above of new Set(counted.map((line) => line.above?.replace(/\d+/g, '')))) {
      times.set(above, (times.get(above) ?? 0) + 1);
      tally('series: ignores of one place', ['first', 'second'][times.get(above) - 1] ?? 'THIRD', [
        name,
        index,
        counted.filter((line) => line.above?.replace(/\d+/g, '') === above).slice(0, 2),
        lessons.slice(0, 2),
      ]);
    }
  }
}

const BANNER = ['Winter sale! Free delivery this week', 'Use the code SNOW at the checkout'];
const renumbered = (line) => line.replace(/\d/g, (digit) => String((Number(digit) % 9) + 1));
for (const [name, { url, price: [price] = [] }] of expected('shops')) {
  const body = bodyOf('shops', `${name}.html`);
  const { text, offer } = readPrice({ body, url, now: Date.UTC(2021, 0), wantsText: true });
  const guess = offer.amount === undefined ? guessPrice(body) : undefined;
  if (price)
    tally(
      'shops: the suggested price',
      (offer.amount ?? guess?.amount) === price ? 'right' : (offer.amount ?? guess) ? 'wrong' : 'none',
      name,
    );
  const shown = (await pick(body, {})).text.split('\n');
  const stock = shown.findIndex(
    (line) => line.length < 60 && (SOLD_OUT.test(line) || /in stock|auf lager|en stock/i.test(line)),
  );
  const repeated = evenly(
    [...shown.keys()].filter(
      (at) => /\p{L}{3}/u.test(shown[at]) && shown.indexOf(shown[at]) !== shown.lastIndexOf(shown[at]),
    ),
    10,
  );
  const priced = text.split('\n');
  for (const [sort, lines, at] of [
    ...(price
      ? linesWith(priced, price.toFixed(2), true)
          .slice(0, 1)
          .map((line) => ['price', priced, line])
      : []),
    ...(stock === -1 ? [] : [['stock line', shown, stock]]),
    ...repeated.map((line) => ['repeated line', shown, line]),
  ]) {
    const isPrice = sort === 'price';
    const config = choiceFor(new LineIndex(lines), at, isPrice ? price.toFixed(2) : lines[at], isPrice);
    const busy = lines.map((line, index) => (index === at ? line : renumbered(line)));
    const changed = busy.with(at, isPrice ? renumbered(lines[at]) : NEW_WORDS);
    const isRight = (read) =>
      isPrice ? renumbered(price.toFixed(2)).startsWith(String(Math.floor(read))) : read === NEW_WORDS;
    const [outcome, why] = config
      ? trial(config, [lines, [...BANNER, ...busy], [...BANNER, ...changed]], isRight, isPrice)
      : ['refused'];
    tally(`shops: ${sort}`, outcome, [
      why,
      name,
      lines.slice(Math.max(0, at - 2), at + 2).map((line) => line.slice(0, 40)),
      config?.near,
    ]);
  }
}
console.table(tallies);

for (const count of [5000, 50_000]) {
  const text = Array.from({ length: count }, (_, index) =>
    index === count / 2 ? 'Kettle' : index % 2 ? 'Sold out' : `Item ${index}`,
  ).join('\n');
  const following = { config: { pick: 'Kettle' }, text, where: '', context };
  const { lasting } = followPick(following);
  const start = performance.now();
  followPick({ ...following, memory: { lasting } });
  console.log(`Finding a line among ${count}: ${Math.round(performance.now() - start)} ms`);
}
