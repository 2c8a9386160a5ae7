import { Parser } from 'htmlparser2';
import { oneLine } from '../../core/text.js';
import { decode, type Body } from '../decode.js';

export interface LinksRequest {
  body: Body;
  charset?: string;
  url: string;
  lines: string[];
}

/** Finds the address of each of these lines that is a link, or is mostly one. A line with several addresses gets none. */
export function linksOf({ body, charset, url, lines }: LinksRequest): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  let [base, href, words]: [string, string | undefined, string] = [url, undefined, ''];
  const parser = new Parser({
    onopentag(name, attributes) {
      if (name === 'base' && URL.canParse(attributes.href ?? '', url))
        base = new URL(attributes.href ?? '', url).href;
      if (name === 'a') [href, words] = [attributes.href, ''];
    },
    ontext(text) {
      if (href) words += text;
    },
    onclosetag(name) {
      if (name !== 'a' || !href) return;
      const [text, address] = [
        oneLine(words),
        !href.startsWith('#') && URL.canParse(href, base) ? new URL(href, base).href : undefined,
      ];
      for (const line of text ? lines : []) {
        const isLink =
          line.split(/ \| | \[/).includes(text) || (line.includes(text) && text.length >= line.length / 2);
        if (isLink) found.set(line, found.has(line) && found.get(line) !== address ? undefined : address);
      }
      href = undefined;
    },
  });
  parser.end(decode(body, charset).source);
  return found;
}
