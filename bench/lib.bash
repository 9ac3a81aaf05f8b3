# What the benchmarks share. Each runs in a scratch directory, on the build that BUILDDIR names.
set -euo pipefail

SRCDIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILDDIR=${BUILDDIR:-$SRCDIR/build}
export PATH=$BUILDDIR:$PATH LC_ALL=C
# shellcheck source=tests/lib/debian.bash
. "$SRCDIR/tests/lib/debian.bash"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# report WHAT OURS THEIRS UNIT TARGET: a table row. TARGET is the least THEIRS / OURS that we want.
report() {
    awk -v what="$1" -v ours="$2" -v theirs="$3" -v unit="$4" -v target="$5" 'BEGIN {
        printf "| %s | %.4g %s | %.4g %s | %.3gx | %.3gx%s |\n", what, ours, unit, theirs, unit,
            theirs / ours, target, (theirs / ours >= target ? "" : ", missed") }'
}

# compare WHAT TARGET OURS THEIRS [HYPERFINE-OPTION]...: reports the median times of two commands.
# They take turns, so that a drift in the machine's speed hits both. QUANTILE=0 gives the best times.
compare() {
    local what=$1 target=$2 ours=$3 theirs=$4 round
    shift 4
    for round in $(seq "${ROUNDS:-3}"); do
        hyperfine --style none --warmup 1 --runs "${RUNS:-5}" --export-json "$scratch/round-$round.json" \
            "$@" "$ours" "$theirs" 2>"$scratch/hyperfine.log" || { cat "$scratch/hyperfine.log" >&2 && return 1; }
    done
    read -r ours theirs < <(jq -rs '[range(2) as $side | map(.results[$side].times[]) | sort |
        .[length * $quantile | floor] * 1000] | @tsv' --argjson quantile "${QUANTILE:-0.5}" "$scratch"/round-*.json)
    rm "$scratch"/round-*.json
    report "$what" "$ours" "$theirs" ms "$target"
}
