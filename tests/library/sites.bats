# Tracepoints and markers, as the program itself uses them.
load ../lib/common
load ../lib/trace
load library

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build sites "$SUBJECTS/sites.c"
    build plugin.so -shared -fPIC "$SUBJECTS/plugin.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/{sites,plugin.so} .
}

run_sealed() {
    run ./sites "$1"
    [ "$status" != 77 ] || skip_for_lack "PR_SET_MDWE"
    assert_equal "$status: $output" "0: "
}

@test "each connected function gets its own data, and an idle site evaluates nothing" {
    ./sites functions
}

@test "a generic function gets the name, format and arguments of the markers that match" {
    ./sites markers
}

@test "the table, connections and switches follow dlopen and dlclose" {
    assert_equal "$(./sites plugins | sort)" "disabled app:step line=7 marker=0 active=0
disabled plugin:fired line=8 marker=1 active=0
loaded app:step line=7 marker=0 active=1
loaded plugin:fired line=8 marker=1 active=0"
}

@test "synchronize waits for a running function, but not in the child of a fork" {
    timeout 60 ./sites synchronize
}

@test "where code cannot be written, sites work by a flag" {
    run_sealed sealed
}

@test "if code can no longer be written, connecting fails and says so" {
    need_sleds
    run_sealed sealed_later
}

@test "a function or an argument of the wrong type does not compile, in C or C++" {
    local start='#include "app.h"
void right(void *, int, const char *), wrong(void *, long, const char *);
void f(void) {' language
    for language in c c++; do
        compile -x $language <<<"$start sdtkit_connect(app, step, right, 0); }"
        run -1 compile -x $language <<<"$start sdtkit_connect(app, step, wrong, 0); }"
        run -1 compile -x $language <<<"$start sdtkit_tracepoint(app, step, 1); }"
        assert_contains "$output" "too few arguments"
        run -1 compile -x $language -Werror=format <<<"$start sdtkit_mark(a, b, \"%s\", 1); }"
        assert_contains "$output" "-Werror=format"
        run -1 compile -x $language <<<"$start sdtkit_mark(a, b, \"%Lf\", 1.0L); }"
        assert_contains "$output" "a number of up to 64 bits"
    done
    run -1 compile -x c <<<"$start sdtkit_mark(a, b, \"%d\", 1); sdtkit_mark(a, b, \"%s\", \"\"); }"
    assert_contains "$output" "the sites of a:b differ"
}

@test "a function is not connected to a library that has another prototype" {
    build other.so -shared -fPIC -x c - <<'END'
#include <sdtkit/tracepoint.h>
SDTKIT_TRACEPOINT(app, step, (double, number));
void other(void) { sdtkit_tracepoint(app, step, 1); }
END
    ./sites other_prototype
}

@test "gen --tracepoints gives the macros of a provider file to the library" {
    echo 'provider shop { probe open(); probe sale__done(char *item, size_t count, struct till *at); };' >shop.d
    sdtkit gen --tracepoints -o shop.h shop.d
    build shop -I. -x c - <<'END'
#include "shop.h"
int main(void)
{
    if (SHOP_OPEN_ENABLED() || sdtkit_trace_start("trace", "*", 0) || !SHOP_OPEN_ENABLED())
        return 1;
    SHOP_OPEN();
    SHOP_SALE_DONE("tea", 2, NULL);
}
END
    ./shop
    assert_equal "$(events trace)" $'shop:open\nshop:sale__done(item=tea, count=2, at=0x0)'
    sdtkit verify --against shop.d shop
}

@test "firing, connecting and unloading at once lose no hit" {
    build stress "$SUBJECTS/stress.c"
    fired=$(./stress)
    assert_equal "$(sdtkit report --format=json trace | jq .count)" "$fired"
}
