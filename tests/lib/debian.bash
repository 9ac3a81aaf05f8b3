# Debian's packages and sources as test subjects, from the mirror that this machine uses.
# apt runs on private lists, so it needs no root and changes nothing. Downloads are kept in
# SDTKIT_CACHE. Each function prints a path, and fails if the download does:
#
#     deb=$(debian_package libstdc++6 arm64) || skip_for_download "libstdc++6"

SDTKIT_CACHE=${SDTKIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sdtkit-tests}

# [SUITE=bullseye] private_apt ARCHITECTURE|source PROGRAM ARGUMENT...
private_apt() {
    local arch=$1 program=$2 state=$SDTKIT_CACHE/apt/$1${SUITE:+-$SUITE} kind=deb
    shift 2
    if [ "$arch" = source ]; then
        kind=deb-src arch=$(dpkg --print-architecture) || return
    fi
    local options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
        -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=-"
        -o "Dir::State::Status=/dev/null" -o "APT::Architecture=$arch"
        -o "APT::Architectures=$arch" -o "APT::Sandbox::User=$(id -un)"
        -o "Acquire::Languages=none" -o "Acquire::Retries=3")
    mkdir -p "$state/lists/partial" "$state/cache"
    (
        flock 9
        # Mirrors drop superseded packages, so lists older than a day are fetched again.
        [ -n "$(find "$state" -maxdepth 1 -name updated -mtime 0)" ] && exit
        # shellcheck disable=SC2016
        apt-get indextargets --format "$kind"' $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
            sort -u >"$state/sources.list"
        [ -z "${SUITE-}" ] || sed -i "/security/d; s/[^ ]* main\$/$SUITE main/; q" "$state/sources.list"
        apt-get "${options[@]}" -qq update >&2 && touch "$state/updated"
    ) 9>"$state/lock" || return
    "$program" "${options[@]}" "$@"
}

# cached DIRECTORY COMMAND...: runs COMMAND in DIRECTORY, unless it has succeeded there before.
cached() {
    local directory=$1
    shift
    mkdir -p "$(dirname "$directory")"
    (
        flock 8
        [ -d "$directory" ] && exit
        rm -rf "$directory.new" && mkdir "$directory.new" && cd "$directory.new" &&
            "$@" >&2 && mv "$directory.new" "$directory"
    ) 8>"$directory.lock"
}

# [SUITE=bullseye] debian_package NAME [ARCHITECTURE]: prints the path of the .deb.
debian_package() {
    local arch=${2:-$(dpkg --print-architecture)}
    local directory=$SDTKIT_CACHE/packages/$arch${SUITE:+-$SUITE}/$1
    cached "$directory" private_apt "$arch" apt-get -qq download "$1" && echo "$directory"/*.deb
}

# debian_source NAME: prints the directory of the patched source. Copy it before you change it.
debian_source() {
    local directory=$SDTKIT_CACHE/sources/$1
    cached "$directory" private_apt source apt-get -qq source --only-source "$1" &&
        find "$directory" -mindepth 1 -maxdepth 1 -type d
}
