# What the tests of spec files share.

load project

# write_spec FILE <BODY: adds the preamble.
write_spec() {
    {
        printf '%s\n' '# The opening comment.' '' 'Name: demo' 'Version: 1.0' 'Release: 1' \
            'Summary: A demonstration' 'License: MIT' 'Source0: demo-1.0.tar.gz' ''
        cat
    } | write "$1"
}

# section SPEC HEADER [RPMSPEC-OPTION]...: the lines of a section, as rpm sees them.
section() {
    rpmspec --parse "${@:3}" "$1" | awk -v header="$2" \
        '/^%(package|description|prep|build|install|check|clean|post|files|changelog)/ {
            inside = $0 == header; next } inside && NF'
}
