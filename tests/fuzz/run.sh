#!/usr/bin/env bash
# Fuzzes with the programs in build/fuzz: run.sh [NAME|all] [SECONDS]. With no time it makes a short
# run from the seeds alone. With one it keeps what it learns, in build/fuzz/corpus.
set -euo pipefail
cd "$(dirname "$0")/../.."

fuzzer=$PWD/build/fuzz/ensue-fuzz
findings=$PWD/build/fuzz/findings
name=${1:-all} seconds=${2:-}
names=$("$fuzzer")
if [[ $name != all ]]; then
    if ! grep -qxF -- "$name" <<<"$names"; then
        echo "There is no fuzzer \"$name\"; choose from ${names//$'\n'/, }" >&2
        exit 2
    fi
    names=$name
fi

# Each input is a file, so the fuzzers work in memory where they can.
[[ -w /dev/shm ]] && export TMPDIR=/dev/shm
work=$(mktemp -d -t ensue-fuzz-XXXXXX)
trap 'rm -rf "$work"' EXIT
corpus=$work/corpus length=(-seed=1 -runs=2000 -max_total_time=2)
if [[ $seconds ]]; then
    corpus=$PWD/build/fuzz/corpus length=(-max_total_time="$seconds")
fi
PYTHONPATH=tests /usr/bin/python3 -B tests/fuzz/seeds.py "$corpus"

status=0
for name in $names; do
    mkdir -p "$work/$name" "$corpus/$name" "$findings"
    log=$findings/$name.log
    if (cd "$work/$name" && "$fuzzer" --target="$name" --seeds="$corpus/$name" "${length[@]}" \
        -timeout=60 -rss_limit_mb=4096 -artifact_prefix="$findings/$name-" "$corpus/$name") \
        >"$log" 2>&1; then
        echo "$name: $(tail -n 1 "$log")"
    else
        grep -v '^#[0-9]' "$log" | tail -n 80 | cut -c 1-200 >&2
        echo "$name: failed; the input is in $findings" >&2
        status=1
    fi
done
exit $status
