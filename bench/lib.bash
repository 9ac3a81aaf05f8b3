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

# figure NUMBER: prints four digits of it, or all those before the point.
figure() {
    awk -v number="$1" 'BEGIN { printf((number < 9999 ? "%.4g" : "%.0f"), number) }'
}

# report WHAT OURS THEIRS UNIT TARGET: a table row. TARGET is the least THEIRS / OURS that we want.
report() {
    echo "| $1 | $(figure "$2") $4 | $(figure "$3") $4 | $(awk -v ours="$2" -v theirs="$3" -v target="$5" 'BEGIN {
        printf "%.3gx | %.3gx%s", theirs / ours, target, (theirs / ours >= target ? "" : ", missed") }') |"
}

# report_alone WHAT OURS UNIT: a row for a job that has no peer.
report_alone() {
    echo "| $1 | $(figure "$2") $3 | | | |"
}

# measure COMMAND... [-- HYPERFINE-OPTION...]: prints the median milliseconds of each command.
# They take turns, so that a drift in the machine's speed hits all, for about BUDGET seconds in all
# but at least three times. ROUNDS and RUNS fix the turns instead.
#
# For a target that is tighter than that drift, TURNS=N runs each command N times, once a turn. The
# last then gives its median, and the others that times their median ratio to it within a turn.
measure() {
    [ -z "${TURNS-}" ] || local ROUNDS=$TURNS RUNS=1
    local commands=() rounds runs round
    while [ $# -gt 0 ] && [ "$1" != -- ]; do commands+=("$1") && shift; done
    for ((round = 0; round <= ${rounds:-0}; round++)); do
        hyperfine --style none --runs "${runs:-1}" --export-json "$scratch/round-$round.json" "${@:2}" \
            "${commands[@]}" 2>"$scratch/hyperfine.log" || { cat "$scratch/hyperfine.log" >&2 && return 1; }
        # The first turn warms the caches, and shows how many more there is time for.
        [ "$round" != 0 ] || read -r rounds runs < <(jq -r --argjson budget "${BUDGET:-1}" '
            ($budget / (0.001 + ([.results[].mean] | add))) as $turns | ([3, ([$turns, 10] | min)] | max) as $rounds |
            [$rounds, ([1, $turns / $rounds] | max)] | map(floor) | @tsv' "$scratch/round-0.json")
        rounds=${ROUNDS:-$rounds} runs=${RUNS:-$runs}
    done
    rm "$scratch/round-0.json"
    jq -rs 'def middle: sort | .[length / 2 | floor];
        [range(.[0].results | length) as $side | 1000 * if $turns == "" then map(.results[$side].times[]) | middle
            else (map(.results[-1].mean) | middle) * (map(.results[$side].mean / .results[-1].mean) | middle) end] |
        @tsv' --arg turns "${TURNS-}" "$scratch"/round-*.json
    rm "$scratch"/round-*.json
}

# compare WHAT TARGET OURS THEIRS [HYPERFINE-OPTION]...
compare() {
    local times
    times=$(measure "$3" "$4" -- "${@:5}")
    report "$1" "${times%$'\t'*}" "${times#*$'\t'}" ms "$2"
}

# alone WHAT COMMAND [HYPERFINE-OPTION]...
alone() {
    local time
    time=$(BUDGET=0.3 measure "$2" -- "${@:3}")
    report_alone "$1" "$time" ms
}

# peak_memory COMMAND...: in MB
peak_memory() {
    env time -q -f %M -o "$scratch/memory" "$@" >/dev/null
    awk '{ print $1 / 1000 }' "$scratch/memory"
}

# tenfold WHAT COMMAND: @ in the command stands for 1, and then for 10, which names an input ten
# times as large. That may take 15 times as long. The row has the peak memory of both.
tenfold() {
    local small=${2//@/1} large=${2//@/10} times memory
    times=$(BUDGET=0.3 measure "$large" "$small" -- -N)
    memory=$(printf '%.0f and %.0f MB' "$(eval "peak_memory $large" 2>/dev/null)" "$(eval "peak_memory $small" 2>/dev/null)")
    report "$1; ten runs on a tenth of it ($memory)" "${times%$'\t'*}" \
        "$(awk '{ print 10 * $2 }' <<<"$times")" ms 0.67
}

median() {
    sort -g "$1" | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'
}
