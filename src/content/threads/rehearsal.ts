import { pick } from '../pick.js';

/** A little of all that pages are made of. What V8 has not seen, it leaves out of the optimised code, and starts again for. */
const MARKUP = `<?xml?><!doctype html><html><head><title>A &amp; B</title><meta name=viewport content='a&amp;b' >
<style>a > b {}</style><script async defer>if (a < b) c("</p></s");</script ></head><BODY><!-- a - comment --><!---->
<ul class="a b" style="display: block"><li hidden>One<li><a href="/a?b=1&amp;c=2&d&copy=3" id=a>Two &amp; three&nbsp;&#8217;&#x41;</a></ul>
<svg><path d="M0 0" /><title>a</title><![CDATA[a]]></svg><form><input type="submit" value="Go"/><textarea>a</textarea></form>
<p>Some <b style="visibility: hidden">more</b> text & a < b &copy c<br></br><img src="a.png" alt = "" ismap /></p></p></ b></i>
<table><tr><td>a<td>b</table><pre>a</pre><noscript><span>a</span></noscript><iframe></iframe></div></body></html>`;

/** Loads the libraries and has V8 optimise the parser, so that the first real pages do not wait for either. */
export async function rehearse(): Promise<void> {
  for (const times of [3, 3, 50])
    // V8 keeps text with a character past Latin-1 in another form.
    for (const end of ['', '…'])
      await pick(
        { bytes: Buffer.from(MARKUP.repeat(times) + end), contentType: 'text/html' },
        { proof: 'text', selector: 'body' },
      );
}
