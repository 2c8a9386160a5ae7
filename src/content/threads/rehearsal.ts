import { pick } from '../pick.js';

/** What most pages are made of. */
const MARKUP = `<!doctype html><html><head><title>A page</title><meta name=viewport content='width=1'>
<style>a > b {}</style><script async>if (a < b) c("</p>");</script></head><BODY><!-- a comment -->
<ul class="a b" style="display: block"><li hidden>One<li><a href="/a?b=1&amp;c=2&d">Two &amp; three&nbsp;&#8217;</a></ul>
<svg><path d="M0 0" /></svg><form><input type="submit" value="Go"/></form><p>Some <b>text</b><br>
<img src="a.png" alt = ""></p></div></body></html>`;
const TIMES = 100;

/** Loads the libraries and has V8 optimise the parser, so that the first real pages do not wait for either. */
export async function rehearse(): Promise<void> {
  // V8 keeps text with a character past Latin-1 in another form, and optimises for the forms that it has seen.
  for (const markup of [MARKUP, `${MARKUP}…`])
    await pick(
      { bytes: Buffer.from(markup.repeat(TIMES)), contentType: 'text/html' },
      { proof: 'text', selector: 'body' },
    );
}
