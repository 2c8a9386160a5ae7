# Wakes when a GitHub Actions run has ended, however it ended.
usage='usage: wait-for-gh-run REPO RUN_ID'
repo=${1:?$usage} run=${2:?$usage}
require_programs gh jq

POLL_EVERY=${POLL_EVERY:-30}
MAX_WAIT=${MAX_WAIT:-7200}
TAG=${TAG:-RUN_DONE}

FETCH() { gh run view "$run" --repo "$repo" --json status,conclusion,url; }
EXTRACT() { jq --exit-status --null-input --compact-output 'input | select(.status != null)'; }
WAKE_WHEN() { [[ $(jq --raw-output .status <<<"$cur") == completed ]]; }
EMIT() { jq --raw-output '"RUN_STATUS=\(.status)", "RUN_CONCLUSION=\(.conclusion)", "RUN_URL=\(.url)"' <<<"$cur"; }
