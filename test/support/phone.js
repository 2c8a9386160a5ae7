import { TestHome } from './home.js';
import { webServer } from './servers.js';

/** A home whose only channel is a stand-in for ntfy, which keeps what is published and serves what is typed or tapped. */
export async function homeWithPhone(more = '') {
  const [published, written] = [[], []];
  const server = await webServer(({ method, url, body }) => {
    const since = new URL(url, server.url).searchParams.get('since');
    const unread = written.slice(written.findIndex(({ id }) => id === since) + 1);
    if (method === 'GET') return { body: unread.map((each) => `${JSON.stringify(each)}\n`).join('') };
    if (phone.status !== 200) return { status: phone.status };
    published.push(JSON.parse(body));
    return { body: '{"id":"sent","event":"message"}' };
  });
  const t = new TestHome(
    `${more}\n[channels.phone]\ntype = "ntfy"\nurl = "${server.url}/news"\nreplies = "${server.url}/taps"\n`,
  );
  const phone = {
    status: 200,
    published,
    write: (message) =>
      written.push({ id: `tap${written.length}`, event: 'message', time: Math.floor(t.now / 1000), message }),
    tap: ({ actions }, label) => phone.write(actions.find((action) => action.label === label).body),
    /** Moves the clock, sweeps, and gives what has come since the last time. */
    async after(time = 0) {
      t.travel(time);
      await t.sweep();
      return published.splice(0);
    },
    titlesAfter: async (time) => (await phone.after(time)).map(({ title }) => title),
  };
  return { t, phone };
}

export const labelsOf = ({ actions = [] }) => actions.map(({ label }) => label);
