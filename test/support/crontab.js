/** Puts a `crontab` that keeps its table in a file ahead of the real one, which belongs to whoever runs the tests. */
export function useScratchCrontab(t) {
  const table = t.path('crontab.txt');
  t.script(
    'bin/crontab',
    `case $1 in
    -l) [ -e '${table}' ] && exec cat '${table}'; echo "no crontab for you" >&2; exit 1 ;;
    -) cat > '${table}' ;;
  esac`,
  );
  t.env.PATH = `${t.path('bin')}:${t.env.PATH}`;
  return table;
}
