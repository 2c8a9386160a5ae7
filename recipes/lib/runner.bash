# The loop behind `watchers recipe`. Its parent keeps the clock and prints the outcome; standard output here is
# the user's standard error. Descriptor 3 takes one line for each stage. Names start with __ to stay out of a recipe's way.

__scratch=$WATCHERS_SCRATCH
__parent=$PPID
__arguments=("$@")
unset WATCHERS_SCRATCH

__refuse() {
  echo "broken $1" >&3
  exit 2
}

# shellcheck source=helpers.bash
source "${BASH_SOURCE[0]%/*}/helpers.bash"
"$BASH" -n "$__scratch/recipe" || __refuse "has a syntax error; see above."
source "$__scratch/recipe"
# A failing FETCH is counted below, and must not end the loop.
set +e
set -- ${__arguments[@]+"${__arguments[@]}"}

for __name in FETCH EXTRACT WAKE_WHEN EMIT; do
  declare -F "$__name" >/dev/null || __refuse "does not define the function $__name. It needs FETCH, EXTRACT, WAKE_WHEN and EMIT."
done
for __name in POLL_EVERY MAX_WAIT TAG; do
  [[ -n ${!__name:-} ]] || __refuse "does not set $__name. It needs POLL_EVERY and MAX_WAIT, in seconds, and TAG."
done
for __name in POLL_EVERY MAX_WAIT; do
  [[ ${!__name} =~ ^([0-9]+\.?[0-9]*|\.[0-9]+)$ ]] || __refuse "sets $__name to something other than a number of seconds, such as 30."
done
echo "started $MAX_WAIT" >&3

# By way of a file: in a pipe, an EXTRACT that stops reading early would make FETCH fail.
__take_reading() {
  local __value
  (FETCH "$@") >"$__scratch/fetched" 3>&- || return 1
  __value=$(EXTRACT "$@" <"$__scratch/fetched" 3>&-) || return 1
  while [[ $__value == *[[:space:]] ]]; do __value=${__value%?}; done
  cur=$__value
}

cur='' prev='' __has_baseline='' __failures=0
# If the parent was killed outright, nobody is left to tell.
while kill -0 "$__parent" 2>/dev/null; do
  if __take_reading "$@"; then
    __failures=0
    if [[ -n $__has_baseline ]] && WAKE_WHEN "$@" 3>&-; then
      printf '%s\n' "$TAG" >"$__scratch/payload"
      echo woke >&3
      (EMIT "$@") >>"$__scratch/payload" 3>&-
      echo emitted >&3
      exit 0
    fi
    prev=$cur __has_baseline=1
  elif ((++__failures >= 5)); then
    echo failed >&3
    exit 0
  fi
  sleep "$POLL_EVERY" 3>&-
done
