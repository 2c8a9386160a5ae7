import { cut, oneLine } from '../../core/text.js';
import type { MailAccount } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { decidingHeader, isOurServer } from './authentication.js';
import { connect, imapProblem } from './connect.js';
import { listFolders } from './folders.js';
import { followUpFolders } from './follow-up-folders.js';
import { readHeaders } from './mail.js';

function describeVerdicts(headers: string[], { authserv_id: ours }: MailAccount): string {
  const header = decidingHeader(headers);
  if (!header) return 'the newest mail has no SPF, DKIM or DMARC verdict';
  const carried = `the newest mail has ${header.verdicts.join(', ')} under the authserv_id "${header.server}"`;
  return ours && !isOurServer(header.server, ours)
    ? `${carried}, not "${ours}", so it would fail require_auth`
    : carried;
}

/** Logs in for `watchers doctor`, and reports the `authserv_id` and the verdicts on the newest mail in the inbox. */
export async function examineAccount(
  home: Home,
  name: string,
  account: MailAccount,
  signal: AbortSignal,
): Promise<string> {
  try {
    const client = await connect(home, name, account, signal);
    if (account.follow_up) followUpFolders(await listFolders(client), name, account);
    // Some servers accept a login and then refuse the first command.
    const { exists } = await client.openReadOnly('INBOX');
    const newest =
      exists > 0 && (await client.checked(client.fetchOne('*', { headers: ['authentication-results'] })));
    const login = `logged in as ${account.user}`;
    if (!newest || !newest.headers) return login;
    const all = await readHeaders(newest.headers);
    return cut(oneLine(`${login}; ${describeVerdicts(all('authentication-results'), account)}`), 600);
  } catch (error) {
    throw imapProblem(error, name, account);
  }
}
