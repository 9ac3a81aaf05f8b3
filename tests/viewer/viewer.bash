load ../lib/common

PATH=$BUILDDIR/tests/trace:$PATH
VIEWER_TESTS=$SRCDIR/tests/viewer
unset DISPLAY WAYLAND_DISPLAY
# shellcheck source=tests/viewer/find-chromium.sh
. "$VIEWER_TESTS/find-chromium.sh"

# scripted NAME: makes `trace` from NAME.script.
scripted() {
    grep -v '^#' "$VIEWER_TESTS/$1.script" | make-trace trace
}

story() {
    scripted story
    sdtkit view trace
}

queries() {
    scripted queries
    sdtkit view trace
}

# load_of THREADS EVENTS
load_of() {
    make-trace trace <<<"load $1 $2"
    sdtkit view trace
}

need_node() {
    env -C "$VIEWER_TESTS" node -e 'require.resolve("playwright-core")' --input-type=commonjs 2>/dev/null ||
        skip_for_lack "node and its packages"
}

# Makes `browse` use Firefox.
use_firefox() {
    FIREFOX=$(command -v firefox-esr || command -v firefox) || skip_for_lack "Firefox"
    [[ $("$FIREFOX" --version) =~ [0-9]+ ]]
    ((BASH_REMATCH[0] > 140)) || skip_for_lack "a Firefox newer than 140, which Playwright needs"
    export FIREFOX
}

# browse MODULE SCENARIO...: runs that function of MODULE.js on trace.html.
browse() {
    [ -n "${FIREFOX:-$CHROMIUM}" ] || skip_for_lack "Chromium"
    need_node
    timeout -k 10 300 node "$VIEWER_TESTS/run.js" "$@"
}

# block NAME: the bytes of one block of data in trace.html.
block() {
    {
        printf '\x1f\x8b\x08\0\0\0\0\0\0\0'
        sed -n "s|^<script .* id=\"data-$1\">\\(.*\\)</script>|\\1|p" trace.html | base64 -d | tail -c +3
    } | { gzip -d 2>/dev/null || true; }
}
