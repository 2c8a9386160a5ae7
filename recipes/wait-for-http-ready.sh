# Wakes when a URL answers with a status. No answer keeps polling: the server may still be starting.
usage='usage: wait-for-http-ready URL [STATUS=200]'
url=${1:?$usage} awaited=${2:-200}
[[ $awaited =~ ^[1-5][0-9][0-9]$ ]] || { echo "$usage" >&2; exit 2; }
require_programs curl

POLL_EVERY=${POLL_EVERY:-2}
MAX_WAIT=${MAX_WAIT:-600}
TAG=${TAG:-HTTP_READY}

redirects=--location
[[ $awaited == 3* ]] && redirects=--no-location

FETCH() { curl --silent "$redirects" --max-time 10 --output /dev/null --write-out '%{http_code}' --url "$url" || true; }
EXTRACT() { cat; }
WAKE_WHEN() { [[ $cur == "$awaited" ]]; }
EMIT() { printf 'HTTP_STATUS=%s\n' "$cur"; }
