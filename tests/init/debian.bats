#!/usr/bin/env bats
# The packaging in doc/debian.md, as it is printed.
# shellcheck disable=SC2016,SC2154

load project

# example LANGUAGE
example() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/ { /^\`\`\`/d; p; }" "$SRCDIR/doc/debian.md"
}

setup() {
    command -v dpkg-buildpackage || skip_for_lack "Debian's packaging tools"
    make_project
    sdtkit init
    probed_main src/demo.c 'DEMO_START()'
    write debian/control <<END
Source: demo
Maintainer: A Packager <packager@example.org>
Rules-Requires-Root: no
$(example control)

Package: demo
Architecture: any
Description: a demonstration

Package: demo-doc
Architecture: all
Description: a second package, so that the first needs a list of files
END
    write debian/changelog <<'END'
demo (1.0) unstable; urgency=low

  * The first release.

 -- A Packager <packager@example.org>  Mon, 01 Jan 2024 00:00:00 +0000
END
    example make >debian/rules
    example install >debian/demo.install
    example autopkgtest | write debian/tests/control
    chmod +x debian/rules debian/demo.install
}

build_debs() {
    without_sdtkit dpkg-buildpackage --build=any --no-sign "$@"
}

@test "the package has its probes and tapset, and the build fails if it loses the tapset" {
    quietly build_debs
    assert_contains "$(sdtkit verify --strict --against src/probes.d ../*.deb)" '1 binary, 1 tapset'

    # The autopkgtest's command, with the package's files in place of an installation's.
    dpkg -x ../demo_*.deb ../root
    command=$(sed -n 's/^Test-Command: //p' debian/tests/control)
    run ! sh -c "$command"
    sh -c "${command/\"\"/../root}"

    rm -r debian/demo/usr/share/systemtap
    run ! debian/rules execute_after_dh_strip
    assert_contains "$output" 'its tapset is not in debian/demo/usr/share/systemtap/tapset'
}

@test "the build profile leaves out the probes and the tapset" {
    quietly build_debs -Ppkg.demo.nosdt
    assert_contains "$(dpkg -c ../demo_*.deb)" usr/bin/demo
    sdtkit verify --none ../*.deb
}
