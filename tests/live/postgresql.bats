#!/usr/bin/env bats
# A short run of the flight recorder's benchmark, which makes its own checks.

load ../lib/common

@test "attached to PostgreSQL under load, the trace names a blocked query and who blocked it" {
    need_bpftrace
    run -0 "$SRCDIR/bench/flight-recorder" 4 3>&-
    assert_contains "$output" "ok: and the backend that ended it"
}
