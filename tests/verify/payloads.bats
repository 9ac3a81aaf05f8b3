#!/usr/bin/env bats
# RPMs whose payload names files only by their index in the header, as all v6 packages do.
load subjects

@test "a package with a file of over 4 GiB is read in little memory" {
    stage root
    truncate -s 4100M root/usr/bin/large
    make_rpm root large.rpm -D '_binary_payload w1.zstdio' -D '_binary_filedigest_algorithm 1'
    assert_contains "$(rpm -qp --requires --dbpath "$PWD/db" large.rpm)" "rpmlib(LargeFiles)"
    run -0 command time -f %M -o kilobytes sdtkit verify --strict large.rpm
    assert_contains "$output" "4 probes, 4 sites, 2 binaries, 1 tapset"
    [ "$(cat kilobytes)" -lt 100000 ]
}
