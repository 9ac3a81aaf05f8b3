#!/usr/bin/env bats
# The analysis scripts and the installed tapset under real SystemTap, in one boot of a qemu guest.

load ../lib/common
load ../lib/debian
load ../lib/guest
load ../lib/heapsort

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    [ "$(dpkg --print-architecture)" = amd64 ] || skip_for_lack "Debian on amd64" || return 0
    prepare_guest || skip_for_download "a kernel for the guest" || return 0
    install_heapsort "$PWD/usr"
    local heapsort=$PWD/usr/bin/heapsort root=$PWD/root script
    mkdir "$root"
    guest_add "$root" "$heapsort"
    for script in heap_tap_all heap_time_phases; do
        guest_module "$root" $script -I "$PWD/usr/share/systemtap/tapset" \
            "$SRCDIR/analysis-scripts/$script.stp"
    done
    # The two short runs start and end while the long one waits for its input.
    cat >"$root/runs" <<END
{ sleep 5; echo 1; } | $heapsort &
sleep 1; echo 2 1 | $heapsort; echo 3 1 | $heapsort; wait
END
    guest_run "$root" >guest.txt <<END
with_module heap_tap_all 'echo 3 2 1 | $heapsort' | sed 's/^/tap: /'
with_module heap_time_phases 'sh /runs' | sed 's/^/phases: /'
END
}

guest_said() {
    cat "$BATS_FILE_TMPDIR/guest.txt" >&2
    sed -n "s/^$1: //p" "$BATS_FILE_TMPDIR/guest.txt"
}

@test "heap_tap_all.stp prints all nine probes, with their values" {
    assert_equal "$(guest_said tap)" "$HEAPSORT_EVENTS"
}

@test "heap_time_phases.stp times each phase of concurrent runs" {
    guest_said phases >report
    assert_equal "$(grep -o '^[a-z_]*: count=[0-9]*' report)" \
        "$(printf '%s: count=3\n' input heap_build output)"
    read -r min mean max < <(sed -n 's/^input: count=3//p' report | tr -c '0-9\n' ' ')
    ((min < mean && mean < max && min < 2000000 && max > 2000000))
    assert_equal "$(awk '/^ *[0-9]+ \|/ { total += $NF } END { print total }' report)" 9
}
