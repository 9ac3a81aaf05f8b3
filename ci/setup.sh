# shellcheck shell=sh
# What the scripts beside this one share. They run in the top directory.

jobs=$(getconf _NPROCESSORS_ONLN)

say() {
    printf '== %s\n' "$*" >&2
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# wanted_packages COLUMN TIER...: ci/packages/TIER*.txt name each package for apt, then for dnf.
wanted_packages() {
    column=$1
    shift
    # Only the shell reads the lists, since a bare image may lack awk.
    for tier; do
        for list in "ci/packages/$tier"*.txt; do
            while read -r apt dnf; do
                case $apt in '' | '#'*) continue ;; esac
                if [ "$column" = 1 ]; then name=$apt; else name=$dnf; fi
                [ "$name" = - ] || echo "$name"
            done <"$list"
        done
    done
}

# install_packages TIER...
# shellcheck disable=SC2086
install_packages() {
    missing=
    if command -v apt-get >/dev/null; then
        installed=$(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' | sed -n 's/^.i //p')
        missing=$(wanted_packages 1 "$@" | sort -u | grep -Fxv "$installed" | tr '\n' ' ')
        [ -n "$missing" ] || return 0
        say "Installing with apt: $missing"
        as_root apt-get -qq update
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq -o Dpkg::Use-Pty=0 install --no-install-recommends $missing >/dev/null
    elif command -v dnf >/dev/null; then
        for package in $(wanted_packages 2 "$@" | sort -u); do
            rpm -q --quiet --whatprovides "$package" || missing="$missing $package"
        done
        [ -n "$missing" ] || return 0
        say "Installing with dnf:$missing"
        as_root dnf -y -q install $missing
    else
        say "There is no apt or dnf. Going on as if these were installed:" \
            "$(wanted_packages 1 "$@" | sort -u | tr '\n' ' ')"
    fi
}

# What package.json names, for the viewer's lint and tests. The build needs none of it.
install_node_packages() {
    { command -v node && command -v npm; } >/dev/null || install_packages node
    cmp -s package-lock.json node_modules/.installed && return
    say "Installing with npm"
    npm ci --ignore-scripts --no-audit --no-fund >&2 && cp package-lock.json node_modules/.installed
}

# logged LOG COMMAND...: shows the command's output only if it fails.
logged() {
    log=$1
    shift
    "$@" >"$log" 2>&1 || {
        tail -n 60 "$log" >&2
        echo "error: '$*' failed; the whole log is $log" >&2
        return 1
    }
}

# build_sdtkit DIRECTORY [CONFIGURE-ARGUMENT]...
build_sdtkit() {
    directory=$1
    shift
    say "Building sdtkit in $directory"
    mkdir -p "$directory"
    if [ ! -f configure ] || [ ! -f heapsort/configure ]; then
        logged "$directory/autoreconf.log" autoreconf -i || return
    fi
    if [ ! -f "$directory/heapsort/Makefile" ]; then
        # A relative path, since configure refuses one with a space in it.
        logged "$directory/configure.log" env -C "$directory" \
            "$(realpath --relative-to="$directory" .)/configure" "$@" || return
    fi
    logged "$directory/make.log" make -C "$directory" -j"$jobs"
}
