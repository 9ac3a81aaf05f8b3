#!/usr/bin/env bats

load ../lib/common

# blocks LANGUAGE
blocks() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/ { /^\`\`\`/d; p; }" "$SRCDIR/doc/tutorial.md"
}

@test "the tutorial's commands run, and print what it shows, in that order" {
    ln -s "$BUILDDIR" build
    ln -s "$SRCDIR/heapsort" heapsort
    blocks sh >commands
    blocks text >shown
    TMPDIR=$PWD run -0 bash -e commands
    [ -s shown ]
    assert_equal "$(grep -Fx -f shown <<<"$output")" "$(cat shown)"
}
