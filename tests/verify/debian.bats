#!/usr/bin/env bats
# Real packages, whose probes are known by other means.
load subjects
load ../lib/debian

# fetch NAME [ARCHITECTURE]: sets deb.
fetch() {
    need_dpkg
    deb=$(debian_package "$1" "${2:-amd64}") || skip_for_download "$1"
}

# Unpacks $deb in ./files.
assert_agrees_with_readelf() {
    rm -rf files && dpkg -x "$deb" files
    mapfile -t binaries < <(find files -type f -exec grep -lF .note.stapsdt {} +)
    assert_equal "$(sites_by_sdtkit "$deb")" "$(sites_by_readelf "${binaries[@]}")"
}

@test "postgresql-15 has its 57 probes at 71 sites, and two with operands that tracers cannot read" {
    fetch postgresql-15
    source=$(debian_source postgresql-15) || skip_for_download "the source"
    assert_finds 0 unreadable-operand "$deb"
    assert_contains "$output" "0 errors, 2 warnings; 57 probes, 71 sites"
    assert_contains "$output" "postgresql:checkpoint__done"
    assert_contains "$output" "postgresql:buffer__sync__done"
    run -0 sdtkit verify -C --against "$source/src/backend/utils/probes.d" "$deb"
    # Its sites pass a literal 0 as argument 2, which is no fault, and an int as the bool argument 5.
    assert_equal "$(grep -o 'sort__start has .* argument .' <<<"$output")" "sort__start has 4 bytes for argument 5"
    assert_agrees_with_readelf
}

@test "python3.11-minimal has 8 of the 12 probes that it declares" {
    fetch python3.11-minimal
    source=$(debian_source python3.11) || skip_for_download "the source"
    assert_passes "$deb"
    assert_finds 1 missing-probe --against "$source/Include/pydtrace.d" "$deb"
    assert_contains "$output" "4 errors, 0 warnings; 8 probes"
    assert_passes --against "$source/Include/pydtrace.d" --allow-missing 'python:instance__*' "$deb"
    assert_agrees_with_readelf
}

@test "openjdk-17-jre-headless has 517 probes at 531 sites, and no semaphores" {
    fetch openjdk-17-jre-headless
    assert_finds 0 unreadable-operand "$deb"
    # Its only fault is booleans in registers such as %r13b, which gdb does not know by that name.
    assert_equal "$(grep warning: <<<"$output" | grep -cvE "@%r[0-9]+b' .* which gdb cannot read")" 0
    assert_contains "$output" "517 probes, 531 sites"
    assert_agrees_with_readelf
    assert_equal "$(sdtkit list --format=json files | jq -s 'map(.semaphore) | max')" 0
}

@test "libstdc++ has 3 probes, shared and static" {
    for name in libstdc++6 libstdc++-12-dev; do
        fetch $name
        assert_passes "$deb"
        assert_equal "$(sdtkit list --format=names "$deb" | xargs)" "libstdcxx:catch libstdcxx:rethrow libstdcxx:throw"
    done
}

@test "all 46 aliases of sssd-common are dead, and live once the variables are filled in" {
    fetch sssd-common
    assert_finds 1 tapset-variable "$deb"
    assert_contains "$output" "46 errors, 0 warnings"
    assert_agrees_with_readelf
    # shellcheck disable=SC2016
    sed -i 's/${\(exec_\)\?prefix}/\/usr/' files/usr/share/systemtap/tapset/sssd.stp
    assert_passes --root files
}

@test "Ruby's tapset needs the link in the development package" {
    fetch libruby3.1 && runtime=$deb && fetch ruby3.1-dev
    assert_finds 1 tapset-path "$runtime"
    assert_passes "$runtime" "$deb"
}

@test "the aliases that we call dead in libvirt's tapset are those that stap cannot list" {
    debs=()
    for name in libvirt0 libvirt-dev libvirt-daemon-system; do
        fetch $name && debs+=("$deb") && dpkg -x "$deb" files
    done
    ours=$(sdtkit verify "${debs[@]}" | sed -n 's/.*libvirt_probes.stp.* the alias \([^ ]*\) .*/\1/p' | sort)
    mkdir tapset
    sed "s|process(\"|&$PWD/files|" files/usr/share/systemtap/tapset/libvirt_probes.stp >tapset/libvirt.stp
    stap_without_kernel -I tapset -l 'libvirt.*.*' | sort >live
    [ -s live ] || fail "stap lists no alias"
    [ -n "$ours" ] || fail "verify calls no alias dead"
    assert_equal "$ours" "$(awk '$1 == "probe" { print $2 }' tapset/libvirt.stp | sort | comm -23 - live)"
}

@test "foreign builds agree with readelf, raise no false alarm, and have the same interface" {
    fetch postgresql-15 && native=$deb
    for arch in i386 arm64 armhf ppc64el s390x mips64el; do
        fetch postgresql-15 $arch
        assert_agrees_with_readelf
        # i386 has symbols among its operands.
        case $arch in
        i386) assert_finds 0 unreadable-operand files ;;
        ppc64el) assert_finds 0 unreadable-processor files ;;
        *) assert_passes files ;;
        esac
        assert_contains "$output" "57 probes, 71 sites"
        assert_equal "$(sdtkit list --format=json files | jq -s 'any(.[].args[]; .kind == "unknown")')" false
        run -0 sdtkit diff "$native" files
    done
}

@test "SARIF reports fit the schema, and JUnit reports load in junitparser" {
    fetch sssd-common
    source=$(debian_source python-sarif-python-om) || skip_for_download "the schema"
    cp "$SUBJECTS/app.d" "a file #1.d" && app sound
    for command in "verify sound" "verify absent" "verify $deb sound" "diff $deb sound" "verify --none $PWD"; do
        # shellcheck disable=SC2086
        run --separate-stderr sdtkit $command --format=sarif
        /usr/bin/python3 -c 'import json, jsonschema, sys
jsonschema.validate(json.load(sys.stdin), json.load(open(sys.argv[1])), format_checker=jsonschema.FormatChecker())' \
            "$source"/sarif-2.1.0*.json <<<"$output"
        # shellcheck disable=SC2086
        run --separate-stderr sdtkit $command --format=junit
        assert_equal "$(/usr/bin/python3 -c 'import junitparser, sys
suite, = junitparser.JUnitXml.fromstring(sys.stdin.buffer.read())
print(int(any(case.result for case in suite)))' <<<"$output")" $((status > 0))
    done
}

@test "what gen makes of stripped packages passes verify and diff against them" {
    for package in postgresql-15 python3.11-minimal libstdc++6 openjdk-17-jre-headless; do
        fetch $package
        sdtkit gen --declarations -o probes.d "$deb"
        sdtkit gen --tapset -o probes.stp "$deb"
        sdtkit gen --bpftrace=0.24 -o probes.bt "$deb"
        assert_passes --ignore=unreadable-operand --against probes.d --tapset probes.stp --script probes.bt "$deb"
        run -0 sdtkit diff --strict probes.d "$deb"
        assert_contains "$output" " 0 added"
    done
}
