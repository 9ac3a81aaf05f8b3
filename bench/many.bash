# Inputs of any size. Load it after lib.bash.

# many_probes COUNT: prints a provider file.
many_probes() {
    echo 'provider many {'
    seq -f '    /* One of many. */ probe p%g(int number, const char *text);' "$1"
    echo '};'
}

# many_sites COUNT PROGRAM: it fires each of those probes once, at a site such as sys/sdt.h makes.
many_sites() {
    gcc -DCOUNT="$1" -o "$2" "$SRCDIR/bench/subjects/many-sites.S"
}
