import { AddressForm } from '../forms/address.js';
import { JOBS } from '../forms/jobs.js';
import { blank } from '../forms/refusal.js';
import { address, type Page, type View } from '../page.js';
import { Heading, Section } from '../parts/layout.js';
import { capitalised } from '../parts/values.js';
import { jobNamed, jobPage } from './job.js';
import { lookPage } from './look.js';
import { reminderPage } from './reminder.js';

const FIRST_JOBS = [
  ['reminder', 'A reminder', 'A time has come, once or again and again'],
  ['reply', 'A reply', 'A mail that you sent is answered, or is not'],
  ['page', 'A page or a price', 'A page changes, a price drops, or something is back in stock'],
  ['down', 'A site that is down', 'A site stops answering, and when it is back'],
];

function Cards({ jobs, loop, class: style }: { jobs: string[][]; loop?: string; class?: string }) {
  return (
    <ul class={`kinds ${style ?? ''}`}>
      {jobs.map(([job, title, summary]) => (
        <li>
          <a class="card" href={address('add', { job, loop })}>
            <strong>{title}</strong> <span class="soft">{summary}</span>
          </a>
        </li>
      ))}
    </ul>
  );
}

function jobsPage(loop: string | undefined): Page {
  const others = Object.entries(JOBS)
    .filter(([name]) => !FIRST_JOBS.some(([first]) => first === name))
    .map(([name, { title, summary }]) => [name, title, capitalised(summary)]);
  const body = (
    <>
      <Heading
        title="What do you want to be told of?"
        under="Say what you are waiting for, and stop thinking about it."
      />
      <Cards jobs={FIRST_JOBS.slice(loop ? 1 : 0)} loop={loop} class="first" />
      <div class="apart">
        <AddressForm filled={{ values: new URLSearchParams(loop && { loop }) }} />
      </div>
      <Section title="Or something else">
        <Cards jobs={others} loop={loop} />
      </Section>
    </>
  );
  return { title: 'Add', section: 'add', body };
}

export const addPage: View = (_home, query) => {
  const name = query.get('job') ?? query.get('kind');
  if (!name) return jobsPage(query.get('loop') ?? undefined);
  if (name === 'reminder') return reminderPage(blank());
  if (name === 'page') return lookPage({ values: query });
  return jobPage(name, {
    values: new URLSearchParams({ ...jobNamed(name).preset, ...Object.fromEntries(query) }),
  });
};
