// The build writes this from the fields of the kinds.
export interface KindConfigs {
  file_exists: {
    /** The file or directory, taken literally */
    path?: string;
    /** A pattern such as "scans/*.pdf", instead of path */
    glob?: string;
    /** Yes when it is gone */
    absent?: boolean;
    /** Yes only once it has not been written for this long, as with an upload that must finish */
    unchanged_for?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  file_mtime: {
    /** The file or directory, taken literally */
    path?: string;
    /** A pattern such as "scans/*.pdf", instead of path */
    glob?: string;
    /** Yes when it has not changed for this long */
    unchanged_for?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  date_reached: {
    /** The date, with or without a time */
    date?: string;
    /** Fire this many calendar days before it */
    lead_days?: number;
    /** The zone whose calendar counts, and of a date with no offset; default UTC */
    timezone?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  mail_search: {
    /** from:SENDER, and any of to:, subject:, has:attachment, "phrases" and words */
    query?: string;
    /** The [mail.NAME] table; needed when there are several */
    account?: string;
    /** Search these, not every folder but Sent and Drafts */
    folders?: readonly string[];
    /** Count mail from this time, not from when the watcher was armed */
    since?: string;
    /** Only replies to this Message-ID */
    in_reply_to?: string;
    /** A mail with this subject, behind prefixes and ticket tags, is a reply too */
    same_subject?: string;
    /** Replies to these earlier Message-IDs count too */
    thread?: readonly string[];
    /** Tell of a bounce of the mail that in_reply_to names */
    bounces?: boolean;
    /** Mail from these addresses or domains is told as a maybe */
    maybe_from?: readonly string[];
    /** Count away messages and automated replies too */
    auto_replies?: boolean;
    /** Only mail that passed DMARC or aligned DKIM at the account's server */
    require_auth?: boolean;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  shell: {
    /** An allowlisted program and its arguments; no shell sees it */
    command?: string | readonly string[];
    /** Its output must match this regular expression; with changed, an added line must */
    match?: string;
    /** Yes when its standard output changes */
    changed?: boolean;
    /** With changed: leave out lines with these words; # is any number; may be repeated */
    ignore?: readonly string[];
    /** With changed: the order of lines does not count */
    any_order?: boolean;
    /** With changed: only a line that it never had counts */
    only_new?: boolean;
    /** With changed: whole lines that are minor in their place, as the ignore command learnt them */
    noise?: readonly string[];
    /** Words or a price that it shows now; that line is followed */
    pick?: string;
    /** With pick: words of a line before it, such as the name of its row */
    near?: string;
    /** Yes when its one number is less */
    below?: number;
    /** Yes when its one number is more */
    above?: number;
    /** Yes when it exits non-zero */
    fails?: boolean;
    /** Exit codes beside 1 that mean not yet, or "any" for 1 to 125 */
    not_yet_codes?: readonly number[] | string;
    /** Where it runs; default: where it was added */
    cwd?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  http: {
    /** An http or https address */
    url?: string;
    /** Yes when it answers with this status; default 200 */
    status?: number;
    /** Yes when it is not healthy; status, text, match, jq and within then say what healthy is */
    down?: boolean;
    /** With down: a slower answer is not healthy */
    within?: string;
    /** Any but GET and HEAD must be among its origin's methods in config.toml */
    method?: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'OPTIONS' | (string & {});
    /** What the request carries */
    body?: string;
    /** Yes when the page or value holds these words, whatever their case, spacing, quotes and dashes */
    text?: string;
    /** Yes when the page or value fits this regular expression; with changed, an added line must */
    match?: string;
    /** A jq filter over a JSON answer; alone, yes on any value but null and false */
    jq?: string;
    /** Words or a price that it shows now; that line is followed */
    pick?: string;
    /** With pick: words of a line before it, such as the name of its row */
    near?: string;
    /** Look only at the lines that hold these words */
    line?: string;
    /** Look only within this CSS selector */
    selector?: string;
    /** The words that must stand before what selector picks */
    label?: string;
    /** Leave out what this CSS selector picks; may be repeated */
    without?: readonly string[];
    /** Read this attribute of what selector picks, not its text */
    attribute?: string;
    /** The encoding of a page that declares none; default UTF-8 */
    charset?: string;
    /** Yes when text or match is not there */
    absent?: boolean;
    /** Yes when the page or value changes */
    changed?: boolean;
    /** With changed: leave out lines with these words; # is any number; may be repeated */
    ignore?: readonly string[];
    /** With changed: the order of lines does not count */
    any_order?: boolean;
    /** With changed: only a line that it never had counts */
    only_new?: boolean;
    /** With changed: whole lines that are minor in their place, as the ignore command learnt them */
    noise?: readonly string[];
    /** With changed: menus, the footer and "2 hours ago" count too */
    whole_page?: boolean;
    /** Yes when its one number is less */
    below?: number;
    /** Yes when its one number is more */
    above?: number;
    /** Read it in a browser */
    render?: boolean;
    /** Words that only the right page has. Without them, the page is taken for a login or a captcha */
    require_text?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  price: {
    /** An http or https address */
    url?: string;
    /** Yes when it costs less */
    below?: number;
    /** Yes when it gets cheaper */
    drops?: boolean;
    /** With drops: leave out a fall of less than this, such as 10% or 5 */
    at_least?: string | number;
    /** Yes when it is in stock */
    in_stock?: boolean;
    /** Words or a price that it shows now; that line is followed */
    pick?: string;
    /** With pick: words of a line before it, such as the name of its row */
    near?: string;
    /** Where the price is; it counts before the page's product data */
    selector?: string;
    /** The words that must stand before what selector picks */
    label?: string;
    /** Read it in a browser */
    render?: boolean;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  feed: {
    /** An http or https address */
    url?: string;
    /** A regular expression that an item's title or summary must match */
    match?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  certificate: {
    /** host, or host:port */
    address?: string;
    /** Days before its end; default 14, or a quarter of its life if that is less */
    lead_days?: number;
    /** Ask for TLS in this protocol first; default: by the port */
    starttls?: 'smtp' | 'imap' | 'pop3' | (string & {});
    /** A private authority to trust */
    ca_file?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  domain: {
    /** The domain */
    name?: string;
    /** Days before its end; default 30 */
    lead_days?: number;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  port_open: {
    /** host:port */
    address?: string;
    /** Yes when the port does not accept a connection */
    down?: boolean;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  log_line: {
    /** The log file */
    path?: string;
    /** A pattern such as "app-*.log", instead of path */
    glob?: string;
    /** A regular expression that a line must match */
    match?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  ping: {
    /** The name by which it reports, such as backup */
    name?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  github_pr: {
    /** owner/repo#12, or its URL */
    pr?: string;
    /** What to wait for; default merged */
    when?: 'merged' | 'approved' | 'checks_done' | 'checks_pass' | 'activity' | (string & {});
    /** With activity: comments and reviews by the token's owner count too */
    own?: boolean;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  github_run: {
    /** The repository, as owner/repo */
    repo?: string;
    /** The id of one run */
    run_id?: number | string;
    /** All runs of the branch's head commit; a watcher that fires again follows the branch */
    branch?: string;
    /** With branch: only the workflow of this name or file name */
    workflow?: string;
    /** With branch: follow the branch, and tell only of failures */
    fails?: boolean;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  tmux: {
    /** The session, or session:window.pane */
    session?: string;
    /** Yes when the pane matches this regular expression */
    match?: string;
    /** Yes when the pane has not changed for this long */
    unchanged_for?: string;
    /** The server's socket, if not the default one */
    socket?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  job: {
    /** Names its files under state/jobs */
    token?: string;
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  watcher_status: {
    /** The other watcher's id */
    id?: string;
    /** The status to wait for; default triggered */
    status?: 'triggered' | 'expired' | 'cancelled' | 'active' | (string & {});
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
  loop_status: {
    /** The loop's id */
    id?: string;
    /** The status to wait for; default completed */
    status?: 'completed' | 'cancelled' | 'open' | (string & {});
    /** How long one check may take; default 30s */
    check_timeout?: string;
  };
}
