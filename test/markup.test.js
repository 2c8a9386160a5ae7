import { Parser } from 'htmlparser2';
import { expect, test } from 'vitest';
import { partOf } from '../src/content/html/page-part.js';
import { parserOptions, visibleText, writerFor } from '../src/content/html/page-text.js';

const PIECES = [
  ...'< > & " \' = / -- ]]> ?> é word &amp; &amp &#x41; &no <!-- --> <![CDATA[ <?x <!doctype'.split(' '),
  ...'p div b pre script style title textarea template svg form li'
    .split(' ')
    .flatMap((name) => [`<${name}>`, `</${name}>`]),
  ' ',
  '\n',
  'some text',
  '<br>',
  '<a href="',
  "<a id='",
  '<p class=a>',
  '<div class="a b">',
  '<div hidden>',
  '<p ID=a href=b>',
  '<b style="visibility:hidden">',
  '<b data-style="display:none" hiddenness>',
  '<b id=a&amp;b STYLE="display&#58;none">',
  '<input typed=a type=submit Value="Buy &amp; pay" value=no>',
  '<dialog open>',
];

/** Every run gets the same jumbles of markup. */
function* jumbles(count) {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let made = 0; made < count; made++)
    yield Array.from({ length: 1 + below(30) }, () => PIECES[below(PIECES.length)]).join('');
}

function eventsOf(markup, options) {
  const events = [];
  const names = ['onopentag', 'onclosetag', 'ontext', 'oncomment', 'onprocessinginstruction'];
  const handler = Object.fromEntries(names.map((name) => [name, (...given) => events.push([name, given])]));
  new Parser(handler, options).end(markup);
  return JSON.stringify(events);
}

test.each(['html', 'xhtml', 'xml'])("skipping ahead in %s gives the library's own events", (format) => {
  const options = parserOptions(format);
  const differs = (markup) =>
    eventsOf(markup, options) !== eventsOf(markup, { ...options, Tokenizer: undefined });
  expect([...jumbles(3000)].filter(differs)).toEqual([]);
});

test.each(['html', 'xhtml'])('passing over attributes leaves the text of %s as it is', (format) => {
  const differs = (markup) => {
    const writer = writerFor(format);
    new Parser(writer, parserOptions(format)).end(markup);
    return writer.finish() !== visibleText(markup, format);
  };
  expect([...jumbles(3000)].filter(differs)).toEqual([]);
});

test.each(['p', '.a', '#a', '[href]', 'div b', 'div > p', 'script, title', 'template', '[class~="b"]', '*'])(
  '%s picks the same text with and without a tree',
  (selector) => {
    const differs = (markup) =>
      ['html', 'xml'].some(
        (format) => partOf(markup, format, selector).text !== partOf(markup, format, `:is(${selector})`).text,
      );
    expect([...jumbles(1000)].filter(differs).slice(0, 3)).toEqual([]);
  },
);
