# shellcheck shell=sh
# usage: sh survey.sh meson|cmake
# Prints what the build system knows of the project, as JSON with paths from the project's top.
# It configures a copy, since some projects write among their sources when they are configured.
set -eu

work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
work=$(cd "$work" && pwd -P)
cp -a --reflink=auto . "$work/source"
cd "$work"
rm -f source/CMakeCache.txt

quietly() {
    "$@" >log 2>&1 </dev/null || { tail -n 30 log | sed "s|$work/source/||g" >&2 && exit 1; }
}

# shellcheck disable=SC2086
if [ "$1" = meson ]; then
    quietly ${MESON:-meson} setup --wrap-mode=nodownload -Ddefault_library=shared \
        ${SDTKIT_SETUP_FLAGS-} build source
    quietly ${MESON:-meson} introspect --projectinfo --buildoptions --targets build
    sed "s|$work/source/||g" log
else
    mkdir -p build/.cmake/api/v1/query
    touch build/.cmake/api/v1/query/codemodel-v2 build/.cmake/api/v1/query/cache-v2
    quietly ${CMAKE:-cmake} -DFETCHCONTENT_FULLY_DISCONNECTED=ON ${SDTKIT_SETUP_FLAGS-} \
        -S source -B build
    cd build/.cmake/api/v1/reply
    printf '{"cache": %s, "targets": [null' "$(cat cache-v2-*.json)"
    find . -name 'target-*.json' | sort | while read -r file; do printf , && cat "$file"; done
    echo ']}'
fi
