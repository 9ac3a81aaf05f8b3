# From sdtkit, serial 1; copy without any condition. usage: TOP refresh|test|install FILE.d ...
set -ef && top=$1 action=$2 source=$3 template=$1/${3%.*}.stp.in IFS=$(printf '\n\t') && shift 3
case $action in
refresh) cd "$top"; export SDTKIT="${SDTKIT:-sdtkit}" goal=stamp- # prints the files to watch
    inputs=$(sh @SCRIPT@ refresh $source "$@") && echo $source $inputs ;;
test) copies=$(mktemp -d) && trap 'rm -rf "$copies"' EXIT
    for file; do [ -z "$file" ] || cp "$file" "$(mktemp -p "$copies")"; done
    cd "$top" && sh @SCRIPT@ check $source 1 "$copies" "" ;;
install) # TAPSET-DIR [FILE]...: each installed file that has these probes gets a tapset
    dir=$1 log=$MESON_BUILD_ROOT/meson-logs/install-log.txt && shift && readelf -v >/dev/null
    [ $# != 0 ] || set -- $(grep -s ^/ "$log" |
        xargs -rd '\n' realpath -ms --relative-to="${DESTDIR:-/}" | sed 's,^,/,')
    names=$(sed -n 's/.*\.provider("\([^"]*\)").*/\1/p' "$template") name=${names%%[!A-Za-z0-9_]*}
    files=$(for file; do [ -h "$DESTDIR$file" ] || ! LC_ALL=C readelf -n "$DESTDIR$file" 2>&1 |
        sed -n 's/^ *Provider: //p' | grep -qxF "$names" || echo "$file"; done)
    set -- $(echo "$files" | grep -v '\.a$' || echo "$files") && umask 022
    for file; do
        soname=$(LC_ALL=C readelf -d "$DESTDIR$file" | sed -n 's/.*(SONAME).*\[\(.*\)]/\1/p')
        [ ! -f "$DESTDIR${file%/*}/$soname" ] || file=${file%/*}/$soname
        edit="s|@SDTKIT_BINARY@|$(echo "$file" | sed 's/[&|]/\\&/g')|g" tapset=$dir/$name
        [ "${file%.a}" = "$file" ] || edit='s|("@SDTKIT_BINARY@")||g' # an archive's serves stap -c
        [ $# = 1 ] || edit='s|\.mark("[^"]*")$|& ?|;'$edit # each may have only some of the probes
        [ "${file##*/bin/}" = $name ] || tapset=$tapset$(printf %s "$file" | tr -cs A-Za-z0-9_+ -)
        mkdir -p "$DESTDIR$dir" && tr -d '\r' <"$template" | sed "$edit" >"$DESTDIR$tapset.stp" || exit
        if [ -f "$log" ]; then echo "Installing $tapset.stp"; else printf '%s;' "$tapset.stp"; fi
    done ;; esac
