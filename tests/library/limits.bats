# The program's own trace under cancellation and limits on memory, which sanitizers cannot run with.
load ../lib/common
load ../lib/trace
load library
load hazards

@test "a thread may be cancelled in the middle of a hit" {
    need_no_sanitizers
    hazard cancelled_hits >bounds
    read -r least most <bounds
    assert_event_count "$least" "$most"
}

@test "the trace leaves room under a limit on address space" {
    need_no_sanitizers
    hazard address_space
    assert_event_count 6000
}

@test "an ordinary user can still lock all memory" {
    need_no_sanitizers
    run hazard locked_memory
    [ "$status" != 77 ] || skip_for_lack "a limit of 8 MiB on locked memory"
    assert_equal "$status: $output" "0: "
    assert_event_count 6000
}
