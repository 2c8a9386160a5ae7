// Doubles that enforce what each service documents. `open` returns the channel's config and what reached a reader,
// with a title or a subject as its first line.
import { smtpServer, webServer } from '../support/servers.js';

export const SECRET = 'T0PS3CRET0123456789';

/** `accept` returns the text that a reader would see, or a number: the status that the service refuses it with. */
function webService({ config, accept, throttled }) {
  return async () => {
    const service = { mode: 'up', texts: [], delaysWhenThrottled: true };
    const site = await webServer((request) => {
      if (service.mode === 'refusing')
        return { status: 403, body: `no access to ${request.url} with ${request.headers.authorization}` };
      if (service.mode === 'throttling') return { status: 429, ...throttled };
      const text = accept(JSON.parse(request.body), request);
      if (typeof text === 'number') return { status: text };
      service.texts.push(text);
      return service.mode === 'silent' ? undefined : {};
    });
    return Object.assign(service, { site, config: `[channels.me]\n${config(site.url)}\n` });
  };
}

export const services = {
  slack: {
    limit: 4000,
    open: webService({
      config: (url) => `type = "slack"\nurl = "${url}/services/${SECRET}"`,
      throttled: { headers: { 'retry-after': '50' } },
      accept: ({ text, mrkdwn }) =>
        text.length >= 4000 || mrkdwn !== false || /[<>]|&(?!amp;|lt;|gt;)/.test(text)
          ? 400
          : text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    }),
  },
  discord: {
    limit: 2000,
    open: webService({
      config: (url) => `type = "discord"\nurl = "${url}/api/webhooks/1/${SECRET}?thread_id=7"`,
      throttled: { body: '{"retry_after": 49.5}' },
      accept({ content, allowed_mentions }, { url, headers }) {
        if (!/^DiscordBot \(https?:\S+, \S+\)/.test(headers['user-agent'])) return 403;
        const hasMarkup = /[*_~`|<>[\]@]|^ *#/m.test(content.replace(/\\./g, '.'));
        const isSafe =
          url.endsWith('?thread_id=7&wait=true') && allowed_mentions.parse.length === 0 && !hasMarkup;
        return content.length > 2000 || !isSafe ? 400 : content.replace(/\\(.)/g, '$1');
      },
    }),
  },
  telegram: {
    limit: 4096,
    open: webService({
      config: (url) => `type = "telegram"\ntoken = "12:${SECRET}"\nchat_id = -100\napi_url = "${url}"`,
      throttled: { body: '{"ok": false, "parameters": {"retry_after": 50}}' },
      accept({ text, chat_id, parse_mode }, { url }) {
        const isSafe =
          url === `/bot12:${SECRET}/sendMessage` &&
          chat_id === -100 &&
          !parse_mode &&
          !/(?<!\w)@\w/.test(text);
        return text.length > 4096 || !isSafe ? 400 : text.replaceAll('\u2060', '');
      },
    }),
  },
  ntfy: {
    limit: 3000,
    open: webService({
      config: (url) => `type = "ntfy"\nurl = "${url}/my-topic"\ntoken = "tk_${SECRET}"`,
      accept({ topic, title, message, markdown }, { url, headers, body }) {
        const isSafe =
          url === '/' && topic === 'my-topic' && headers.authorization === `Bearer tk_${SECRET}` && !markdown;
        // ntfy would take a larger request, but Apple's push service would then drop it.
        return Buffer.byteLength(body) >= 3000 || !isSafe ? 400 : `${title}\n${message}`;
      },
    }),
  },
  webhook: {
    isForProgram: true,
    open: webService({
      config: (url) => `type = "webhook"\nurl = "${url}/in?key=${SECRET}"`,
      throttled: { headers: { 'retry-after': '50' } },
      accept: ({ text }, { headers }) => (headers['content-type'] === 'application/json' ? text : 415),
    }),
  },
  email: {
    async open() {
      const service = { mode: 'up', texts: [] };
      const relay = await smtpServer({
        onAuth: ({ password }, _session, done) =>
          done(service.mode === 'refusing' ? new Error(`${password} is wrong`) : null, { user: 'ada' }),
      });
      relay.beforeAnswer = ({ subject, text, headers }) => {
        if (service.mode === 'throttling') return 451;
        if (headers.some(({ key }) => key === 'bcc')) return 550;
        service.texts.push(`${subject}\n${text.trimEnd()}`);
        return service.mode === 'silent' ? 'hang' : undefined;
      };
      return Object.assign(service, {
        config: relay.config(`security = "none"\nuser = "ada"\npassword = "${SECRET}"`),
      });
    },
  },
  command: {
    isForProgram: true,
    async open(t) {
      t.script(
        'notify',
        `mode=$(cat ~/mode)
        [ "$mode" = refusing ] && { echo "bad key ${SECRET}" >&2; exit 1; }
        [ "$mode" = throttling ] && exit 75
        cat >> ~/received
        [ "$mode" != silent ] || sleep 600`,
      );
      t.write('mode', 'up');
      t.write('received');
      return {
        config: `[github]\ntoken = "${SECRET}"\n[channels.me]\ntype = "command"\ncommand = "~/notify"\n`,
        set mode(mode) {
          t.write('mode', mode);
        },
        get texts() {
          return t
            .read('received')
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line).text);
        },
      };
    },
  },
};
