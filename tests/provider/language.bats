#!/usr/bin/env bats
# What provider files may hold, and what is said of those that are wrong.

load provider

# reads_as SIGNATURES [OPTION]... <FILE.d
reads_as() {
    cat >probes.d
    assert_equal "$(signatures "${@:2}" probes.d)" "$1"
}

# is_refused 'LINE:COLUMN: error: ...' <FILE.d
is_refused() {
    cat >probes.d
    run -2 sdtkit gen --header probes.d
    assert_contains "$output" "probes.d:$1"
}

@test "C declarators of every shape" {
    reads_as 'a(unsigned long long n, long unsigned int arg2, const char *const s)
b(void (*done)(int, int), int (*arg2)[4], char *argv[], struct order *o)
c(enum colour c, union u *arg2, volatile short restrict *p, Oid id)
d()' <<'END'
provider shop {
    probe a(unsigned long long n, long unsigned int, const char *const s);
    probe b(void (*done)(int, int), int (*)[4], char *argv[], struct order *o);
    probe c(enum colour c, union u *, volatile short restrict *p __attribute__((unused)), Oid id);
    probe d(void);
};
END
}

@test "declarations, translators and pragmas around providers" {
    reads_as 'sale(info_t *raw)
till__open(string clerk)
other(late_t arg1)' <<'END'
#!/usr/sbin/dtrace -s
#include <stdint.h>
typedef struct { int provider; char *probe; } info_t;
enum colour { RED, GREEN = 2 };
union u { int i; struct { char c; } s; };
translator info_t <struct raw *r> { provider = r->n; };
provider empty { };
provider shop {
    probe sale(info_t *raw) : (info_t *cooked, int more);
    # if the till opens, see src/*.c
    probe till__open(string clerk)
}
#pragma D attributes Evolving/Evolving/Common provider shop provider
provider second { probe other(late_t); };
typedef short late_t;
END
}

@test "typedefs are resolved wherever they stand, and never reach the header" {
    cat >app.d <<'END'
typedef unsigned char byte;
provider app { probe p(tiny a, text b, handle c, uint16_t d); };
typedef byte tiny;
typedef const char *text, **handle;
END
    sdtkit gen --header -o app.h app.d
    printf 'typedef long tiny;\n#include "app.h"\nvoid f(int n) { APP_P(n, "", &n, n); }\n' >app.c
    gcc -Werror -c app.c
    readelf -n app.o | grep -E 'Arguments: 1@\S+ 8@\S+ 8@\S+ 2@'
    assert_contains "$(strings app.o)" 'app:p;u1 a tiny;s b text;p c handle;u2 d uint16_t'
}

@test "names come from the declaration, then from comments" {
    reads_as 'trailing(int position, int value)
phrase(int number_of_items)
bare(int from, int to)
tagged(int id, char *key)
listed(int id, char *key)
each(int id, char *key)
prose(int arg1)
declared(int mine, int second)
twice(int n, int arg2)
left(int x)
right(int y)' <<'END'
provider shop {
    probe trailing(int, int); /* (int position, int value) */
    probe phrase(int);        /* (int number of items) */
    probe bare(int, int);     // from, to

    /**
     * @param id the connection
     * @param key what was asked for
     */
    probe tagged(int, char *);

    /*
     * 1. id: the connection
     * 2. key: what was asked for
     */
    probe listed(int, char *);
    probe each(int,     /* id */
               char *); /* key */
    probe prose(int); /* fires when the total has changed */
    probe declared(int mine, int); /* (first, second) */
    probe twice(int n, int n);
    probe left(int); /* (int x) */ /* @param y why */ probe right(int);
};
END
}

@test "macros and conditions that the file decides need no -C" {
    reads_as 'sale(long price)
new()
big()' -DSIZE=9 <<'END'
#ifndef PROBES_D
#define PROBES_D
#define Money long
#define VERSION 2
provider shop {
    probe sale(Money price);
#if 0
    probe refund(Money price); don't
#elif VERSION > 1 && defined(Money)
    probe new();
#else
    probe old();
#endif
#if SIZE / 3 == 3
    probe big();
#endif
};
#endif
END
}

@test "what the file alone cannot decide is an error that says to pass -C" {
    local text
    for text in '#ifdef DEBUG\nprobe a();\n#endif' '#if WIDTH > 4\n#endif' '#include "more.d"' \
        '#define P(x) probe x();\nP(a)'; do
        printf 'provider shop {\n%b\n};\n' "$text" >probes.d
        run -2 sdtkit gen --header probes.d
        [[ $output == probes.d:[23]:*'pass -C'* ]]
    done
}

@test "-C runs cpp with -I and -D, and keeps comments and places" {
    mkdir include
    echo 'probe included(int); /* (int item) */' >include/more.d
    reads_as 'included(int item)
debug()' -C -Iinclude -DDEBUG <<'END'
#include <stdint.h>
#include <sys/types.h>
#define P(name) probe name();
provider shop {
#include "more.d"
#ifdef DEBUG
    P(debug)
#endif
};
END
    printf '\nprobe broken(;\n' >include/more.d
    run -2 sdtkit gen --header -C -I include probes.d
    assert_contains "$output" 'include/more.d:2:14: error:'
}

@test "-C gives the same header whether or not cpp had to run" {
    printf '#define Oid unsigned int\n#define bool char\nprovider db {\n/* Opens. */\nprobe open(Oid, bool); /* (id, ok) */\n};\n' >probes.d
    PATH=$BUILDDIR sdtkit gen --header -C -o without.h probes.d
    CPP=cpp sdtkit gen --header -C -o with.h probes.d
    cmp with.h without.h
}

@test "line ends, a byte order mark, no-break spaces and Latin-1 change nothing" {
    printf '#define N \\\n int\nprovider shop {\n/* caf\303\251 */\nprobe sale(N,\nint); // item, price\n};\n' >clean
    mkdir crlf cr bom latin1 nbsp plain
    cp clean plain/p.d
    sed 's/$/\r/' clean >crlf/p.d
    tr '\n' '\r' <clean >cr/p.d
    printf '\357\273\277' | cat - crlf/p.d >bom/p.d
    sed $'s/ /\302\240/g' clean >nbsp/p.d
    iconv -f utf-8 -t latin1 clean >latin1/p.d
    for kind in header tapset bpftrace doc; do
        for variant in crlf cr bom latin1 nbsp; do
            diff -I sdtkit-source <(sdtkit gen --$kind plain/p.d) <(sdtkit gen --$kind $variant/p.d)
        done
    done
    assert_contains "$(sdtkit gen --doc latin1/p.d)" café
    for kind in header tapset; do
        assert_contains "$(sdtkit gen --$kind --travel crlf/p.d)" "sdtkit-source: $(cksum <clean)"
    done
}

@test "bad input gets an error with its place and cause" {
    is_refused "2:11: error: expected '(' after 'open'" <<<$'provider shop {\nprobe open;\n};'
    is_refused "2:1: error: expected 'probe' or '}'" <<<$'provider shop {\nprob open();\n};'
    is_refused "1:33: error: expected ')' after the arguments of 'sale'" <<<'provider shop { probe sale(int n'
    is_refused "1:27: error: expected 'probe' or '}' in provider 'shop', but the file ends" <<<'provider shop { probe a();'
    is_refused '1:17: error: this comment has no end' <<<'provider shop { /* probe a(); };'
    is_refused '2:1: error: this probe is not inside' <<<$'provider shop { };\nprobe lost();'
    is_refused '1:16: error: this probe is not inside' <<<'provder shop { probe lost(); };'
    is_refused '1:2: error: this condition has no #endif' <<<$'#if 1\nprovider shop { };'
    is_refused '2:1: error: the file ends without declaring a provider' <<<''
    is_refused '1:26: error: stray byte 0xc3' <<<'provider shop { probe café(); };'
    is_refused "1:25: error: an argument of 'a' has the type void" <<<'provider shop { probe a(void, int); };'
    is_refused "1:85: error: 'a' has more than the limit of 12" <<<"provider shop { probe a($(printf 'int, %.0s' {1..12})int); };"
    is_refused '1:37: error: shop:a is declared with other arguments' <<<'provider shop { probe a(int); probe a(long); };'
    echo 'provider shop { };' | iconv -t utf-16 | is_refused '1:4: error: a NUL byte'
}

@test "probes that would share a name are refused" {
    local second
    for second in till_open TILL__OPEN till__open_enabled; do
        is_refused '2:7: error: shop:' <<<$'provider shop { probe till__open();\nprobe '"$second(); };"
        assert_contains "$output" 'would both be named SHOP_TILL_OPEN'
    done
    is_refused '1:51: error: a_b:c and a:b_c' <<<'provider a { probe b_c(); }; provider a_b { probe c(); };'
}

@test "input past a limit is refused at once" {
    {
        echo '#define M0 int'
        for i in {1..60}; do echo "#define M$i M$((i - 1)) M$((i - 1))"; done
        echo 'provider shop { probe a(M60); };'
    } >bomb.d
    run -2 timeout 20 sdtkit gen --header bomb.d
    assert_contains "$output" 'bomb.d:62:25: error: macros expand past the limit'
    run -2 timeout 20 sdtkit gen --header /dev/zero
    assert_contains "$output" 'larger than the limit'
    { printf '#if ' && head -c 90000 /dev/zero | tr '\0' '('; } >deep.d
    run -2 timeout 20 sdtkit gen --header deep.d
    assert_contains "$output" 'nested too deeply'
}

@test "a failure leaves the earlier output, and nothing else" {
    mkdir work && cd work
    header_for app 'probe a();'
    cp app.h ../before.h
    echo 'provider app { probe a(; };' >app.d
    run -2 sdtkit gen --header -o app.h app.d
    run -1 sdtkit-dtrace -h -s app.d
    cmp app.h ../before.h
    assert_equal "$(ls -A)" $'app.d\napp.h'
}

@test "gen never writes over its input, and reports what it cannot write" {
    header_for app 'probe a();'
    run -2 sdtkit gen --header -o ./app.d app.d
    assert_contains "$(cat app.d)" provider
    run -2 sdtkit gen --header -o /dev/full app.d
    run -2 sh -c 'sdtkit gen --header app.d >/dev/full'
    run -2 sdtkit gen --header absent.d
    run -2 sdtkit gen app.d
    run -2 sdtkit gen --header --tapset app.d
    run -2 sdtkit gen --header app.d app.d
}

@test "output does not depend on the directory" {
    make_values
    sdtkit gen --header "$DATA/values.d" | cmp - values.h
}
