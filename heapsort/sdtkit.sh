# From sdtkit, serial 5; copy without any condition. Run by configure, make and RPM specs.
set -e && function=$1 source=$2 template=${2%.*}.stp.in && shift 2
fail() { echo "$source: error: $*" >&2 && exit 1; }
generate() { $SDTKIT gen --all --inputs="$*" "$@" -o $header $source ||
    fail "$header must be generated from it, by sdtkit"; }
has_sum() { grep -qs "sdtkit-$1: $(tr -d '\r' | cksum | xargs)" $2; }
included() { grep -s sdtkit-inputs: $1 | sed 's/.*:\(.*\) .*/\1 /'; }
declared() { awk -F'"' '$5 == ").mark(" { print $4 ":" $6 $7 }' $template | tr -d ') \r'; }
sites_in() {
    LC_ALL=C find -H "$1" -type f ! -name '*.o' ! -name '*.debug' -exec readelf -n {} + 2>/dev/null |
        awk '$1 == "Provider:" { p = $2 } $1 == "Name:" { print p ":" $2 }'
}
wire() { # TARGETS HEADER FLAG...: finds the Makefile of each target
    for target in $1; do
        dir=./$target
        until dir=${dir%/*} && name=$(echo ./$target | sed "s|$dir/||; s/[^A-Za-z0-9@]/_/g")
            [ "$(grep -csE "^(${name}_OBJECTS|@SDTKIT_RULES|DEFS.*@DEFS@)" $dir/*akefile.in)" = 3 ]
        do [ $dir != . ] || fail "no Makefile with @SDTKIT_RULES@ and @DEFS@ builds $target"; done
    done
    echo $1 | sed 's/@\([^@]*\)@/${\1}/g' && header=$2 && shift 2
    [ -f $header ] || generate "$@"
}
refresh() { # HEADER FLAG...: checksums decide, since checkouts scramble times
    header=$1 stale=${goal##stamp-*} inputs=$(included $1) && shift
    has_sum source $header <$source && has_sum source $template <$source || stale=yes
    [ -z "$*$inputs" ] || echo "$*" | cat - $inputs | has_sum inputs $header || stale=yes
    [ -z "$stale" ] || generate "$@"
    included $header
}
tapsets() { # SUBDIR FILE INSTALL-DIR TARGETS HAND-WRITTEN...: each target has its own
    programs=$(printf '%s\n' $4 | sed '/\.l*a$/d' | wc -l) suffix=$(echo /$1/${2%.la} | tr -s ./ -)
    case $2 in
    *.la | *.a) file=$(grep -s ^dlname= $2 | cut -d"'" -f2) suffix=$suffix-$cpu-${abi#$cpu-} ;;
    *) file=$(basename $2 | sed "$transform") && [ $programs -gt 1 ] || suffix= ;;
    esac
    edit="s|@SDTKIT_BINARY@|$(echo "${3%/.}/$file" | sed 's/[&|]/\\&/g')|g"
    [ -n "$file" ] || edit='s|("@SDTKIT_BINARY@")||g' # a static library's serves stap -c
    [ "$4" = "${4% *}" ] || edit='s|\.mark("[^"]*")$|& ?|;'$edit
    name=$(declared | sed 's/:.*//; q') && shift 4 && umask 022
    [ $(grep -l "provider(.$name.)" $all | wc -l) = 1 ] || name=$name-$(cksum <$source | tr -d ' ')
    for input in ${tapsetdir:+$template $*}; do
        base=$DESTDIR$tapsetdir/${name:-$(basename ${input%.in} .stp)} name=
        [ $goal != sdtkit-uninstall ] || rm -f "$base.stp" "$base$suffix.stp"
        [ -n "$file" ] || [ $programs = 0 ] && [ $goal = sdtkit-install ] || continue
        mkdir -p "${base%/*}" && tr -d '\r' <$input | sed "$edit" >"$base${file:+$suffix}.stp" || exit
    done
    [ $goal != sdtkit-installcheck ] || check 1 "$DESTDIR" "$tapsetdir" "$(command -v $SDTKIT)"
}
check() { # 1|0 ROOT TAPSET-DIR [SDTKIT]: all the probes must be installed or, with 0, none
    IFS=$(printf '\n\t') && readelf -v >/dev/null && [ -d "$2/" ] || fail "needs readelf and $2"
    if [ $1 = 0 ]; then
        { sites_in "$2" && find "$2" -path '*/tapset/*.stp'; } |
            grep -Ev '^(lib(stdcxx|gcc|c|m|pthread)|rtld):' && fail "probes are off" || return 0
    fi
    tapsets=$(grep -ls "$(grep -o 'sdtkit-source: [0-9]*' $template)" "$2$3"/*.stp) ||
        [ -z "$3" ] || fail "its tapset is not in $2$3"
    files=$(sed -n 's/.*process("\([^"]*\)").*/\1/p' $tapsets /dev/null | sort -u)
    [ -n "$files" ] || found=$(sites_in "${2:-.}")
    for file in $files; do
        sites=$(sites_in "$2$(readlink "$2$file" | grep ^/ || echo $file)") found="$found $sites"
        echo "$sites" | grep -qxF "$(declared | tr -d '?')" ||
            fail "$file has none of its probes: leave a link if it was renamed, or drop the target"
    done
    for probe in $(declared | grep -v '?'); do
        echo $found | grep -qw $probe && grep -q "mark(.${probe#*:}.)" ${tapsets:-$template} ||
            fail "missing probe $probe"
    done
    [ -n "$2" ] || inputs=$(echo "$files" && grep -lsF "$(printf '"%s"\n' $files)" "$3"/*.stp || :)
    [ -z "${4:+$2$files}" ] || $4 verify ${2:+--root} ${2:-$inputs}
}
$function "$@"
