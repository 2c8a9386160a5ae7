// No scheduler passes a shell's variables on, so what works when it is typed can fail in a sweep.
import { SECOND } from '../core/duration.js';
import type { Settings } from '../home/config.js';
import { firstSweepAt } from '../store/cron-note.js';
import type { Home } from '../home/home.js';
import { outputOf } from '../system/child.js';
import { variablesIn } from '../system/crontab.js';

interface Need {
  variable: RegExp;
  /** Only these kinds of watcher need the variable. Without this, any message may need it. */
  kinds?: RegExp;
  isSet: (settings: Settings) => unknown;
  fix: string;
}

const NEEDS: Need[] = [
  {
    variable: /^https?_proxy$/i,
    isSet: ({ network }) => network.proxy,
    fix: 'set proxy under [network] in config.toml',
  },
  {
    variable: /^no_proxy$/i,
    isSet: ({ network }) => network.no_proxy ?? !network.proxy,
    fix: 'set no_proxy under [network] in config.toml',
  },
  {
    variable: /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/,
    isSet: ({ network }) => network.authorities,
    fix: 'set authorities under [network] in config.toml',
  },
  {
    variable: /^(GH|GITHUB)_TOKEN$/,
    kinds: /^github/,
    isSet: ({ github }) => github?.token,
    fix: 'set token under [github] in config.toml',
  },
  { variable: /^TMUX_TMPDIR$/, kinds: /^tmux/, isSet: () => false, fix: 'set it at the top of your crontab' },
];

/** The variables of this shell that sweeps will lack. With `kinds`, only those that such watchers need are listed. */
export function shellOnlyVariables(home: Home, kinds?: readonly string[]): { name: string; fix: string }[] {
  const { env } = home.world;
  const lacking = Object.keys(env).flatMap((name) => {
    const need = env[name] && NEEDS.find(({ variable }) => variable.test(name));
    if (!need || need.isSet(home.settings)) return [];
    const isNeeded = !kinds || kinds.some((kind) => need.kinds?.test(kind) ?? true);
    return isNeeded ? { name, fix: `If they need it, ${need.fix}.` } : [];
  });
  if (lacking.length === 0 || firstSweepAt(home) === undefined) return lacking;
  const inCrontab = variablesIn(
    outputOf(['crontab', '-l'], { env, cwd: '/', timeout: 5 * SECOND }).split('\n'),
  );
  return lacking.filter(({ name }) => !(name in inCrontab));
}
