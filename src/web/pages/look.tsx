// These screens show what can be watched at an address. Only its text is shown: nothing of the site is loaded or run.

import { LineGone, lookAt, suggestForLine, type PageLine } from '../../actions/watchers/suggest.js';
import { parseJson } from '../../core/json.js';
import type { Suggestion } from '../../core/reports.js';
import { count, cut } from '../../core/text.js';
import { isObject } from '../../core/values.js';
import { fitsSearch } from '../../views/list.js';
import { ADDRESS, AddressForm } from '../forms/address.js';
import { Button, Form, valuesOfConfig } from '../forms/controls.js';
import { typedIn } from '../forms/inputs.js';
import { handleForm, type Filled } from '../forms/refusal.js';
import type { FormHandler, Outcome, Page } from '../page.js';
import { Advice } from '../parts/advice.js';
import { Badge } from '../parts/answers.js';
import { Empty, Heading, Section } from '../parts/layout.js';
import { paged } from '../parts/paging.js';
import { useVisit } from '../parts/visit.js';
import { addWatcher } from './job.js';

const LONGEST_LINE = 300;

/** Gives the values of the form that a suggestion fills in. */
function valuesFor(
  { kind, config, escalate, ongoing }: Omit<Suggestion, 'why' | 'command'>,
  from: URLSearchParams,
): Record<string, string> {
  // A suggestion has the placeholder "URL" in place of an address that holds a secret.
  const url = config.url === 'URL' ? typedIn(from, 'url').trim() : config.url;
  const loop = from.get('loop') ?? '';
  return {
    job: kind,
    ...valuesOfConfig({ ...config, url }),
    escalate,
    ongoing: ongoing ? 'on' : '',
    loop,
    preview: 'on',
  };
}

function Lines({ lines, values }: { lines: PageLine[]; values: URLSearchParams }) {
  const { query } = useVisit();
  const words = query.get('q') ?? '';
  const { shown, links } = paged(
    lines.filter(({ text }) => fitsSearch([text], words)),
    'add',
    query,
    { size: 200 },
  );
  return (
    <Section title="Or pick a part of it" note={`choose one of its ${count(lines.length, 'line')}`}>
      <form class="filters" action="add#parts" id="parts" role="search">
        {['job', 'kept'].map((name) => (
          <input type="hidden" name={name} value={query.get(name) ?? ''} />
        ))}
        <div class="field wide">
          <label for="q">Find words or a price</label>
          <input id="q" name="q" type="search" value={words} />
        </div>
        <button>Find</button>
      </form>
      {shown.length === 0 ? (
        <Empty title="No line has those words.">
          If a browser shows them, they may be written by JavaScript.
        </Empty>
      ) : (
        <Form
          action="pick"
          hidden={{ url: values.get('url'), loop: values.get('loop'), back: 'add' }}
          class="card parts"
        >
          {shown.map((line) => {
            const above = words && lines[lines.indexOf(line) - 1]?.text;
            const button = (meant: PageLine, badge?: string) => (
              <button name="line" value={JSON.stringify(meant)}>
                <span>
                  {above && <small class="soft">{cut(above, 80)}</small>}
                  {cut(line.text, LONGEST_LINE)}
                </span>
                {badge && <Badge tone="calm">{badge}</Badge>}
              </button>
            );
            // A line with a price and words may be meant for either.
            return line.amount === undefined
              ? button(line)
              : [button(line, 'price'), line.hasWords && button({ ...line, amount: undefined }, 'its words')];
          })}
        </Form>
      )}
      {links}
    </Section>
  );
}

export function lookPage(
  filled: Filled,
  { suggestions = [], lines = [] }: { suggestions?: Suggestion[]; lines?: PageLine[] } = {},
): Page {
  const body = (
    <>
      <Heading
        title="Add: a page or a price"
        under="Paste its address, and then choose what to be told of."
      />
      <AddressForm filled={filled} />
      {suggestions.length > 0 && (
        <Section title="What can be watched there">
          <ul class="card rows">
            {suggestions.map((each) => (
              <li class="row">
                <div class="what">
                  <Advice text={each.why} />
                </div>
                <Button
                  action="add"
                  hidden={{ ...valuesFor(each, filled.values), back: 'add' }}
                  about={each.why}
                  isHarmless
                >
                  Choose
                </Button>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {lines.length > 0 && <Lines lines={lines} values={filled.values} />}
    </>
  );
  return { title: 'Add: a page or a price', section: 'add', body };
}

/** Whatever goes wrong in these forms is about the address, which is their only input. */
const withAddress = (values: URLSearchParams, act: () => Promise<Outcome | Page>) =>
  handleForm(values, {
    inputs: [ADDRESS],
    again: ({ refusals }) =>
      lookPage({ values, refusals: refusals?.map(({ text }) => ({ text, at: ADDRESS.name })) }),
    act,
  });

export const lookAtAddress: FormHandler = (home, values) =>
  withAddress(values, async () => {
    // People copy an address from a browser's bar, which hides the scheme.
    const typed = typedIn(values, 'url').trim();
    values.set('url', /^[\w-]+(\.[\w-]+)*\.[a-z]{2,}(\/|$)/i.test(typed) ? `https://${typed}` : typed);
    return lookPage({ values }, await lookAt(home, typedIn(values, 'url'), { wantsLines: true }));
  });

function lineIn(form: URLSearchParams): PageLine {
  const line = parseJson(typedIn(form, 'line'), 'The chosen line');
  const { text, repeat, amount } = isObject(line) ? line : {};
  return {
    text: String(text),
    repeat: Number(repeat),
    amount: typeof amount === 'number' ? amount : undefined,
  };
}

export const pickLine: FormHandler = (home, form) =>
  withAddress(form, async () => {
    const [url, line] = [typedIn(form, 'url'), lineIn(form)];
    try {
      return await addWatcher(
        home,
        new URLSearchParams(valuesFor(await suggestForLine(home, url, line), form)),
      );
    } catch (error) {
      if (!(error instanceof LineGone)) throw error;
      return lookPage(
        { values: form, refusals: [{ text: error.message, at: ADDRESS.name }] },
        await lookAt(home, url, { wantsLines: true }),
      );
    }
  });
