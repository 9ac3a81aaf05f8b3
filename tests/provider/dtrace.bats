#!/usr/bin/env bats
# sdtkit-dtrace, beside SystemTap's dtrace.

load provider

setup() {
    mkdir -p "$BATS_TEST_TMPDIR"/{work/src,tmp}
    cd "$BATS_TEST_TMPDIR/work" || return
    export TMPDIR=$BATS_TEST_TMPDIR/tmp
    echo 'provider shop { probe open(); probe till__sale(int, char *); };' >src/shop.d
    cat >../shop.c <<'END'
#include "shop.h"
int main(int argc, char **argv)
{
    SHOP_OPEN();
    if (SHOP_TILL_SALE_ENABLED())
        SHOP_TILL_SALE(argc, argv[0]);
    return 0;
}
END
}

build() {
    "$1" -h -s src/shop.d
    "$1" -G -s src/shop.d
    gcc -O2 -I. "${STRICT[@]}" "${@:2}" ../shop.c shop.o
}

@test "a program has the same probes and operands as with dtrace, and nothing is left behind" {
    build dtrace
    readelf -n a.out | grep -E 'Provider|Name|Arguments' >../theirs
    rm shop.? a.out
    build sdtkit-dtrace
    readelf -n a.out | grep -E 'Provider|Name|Arguments' | diff ../theirs -
    assert_equal "$(find . "$TMPDIR" -mindepth 1 | sort | xargs)" './a.out ./shop.h ./shop.o ./src ./src/shop.d'
    readelf -sW shop.o | grep -E ' 2 OBJECT .* HIDDEN .* shop_till__sale_semaphore$'
}

@test "its header and object mix with dtrace's" {
    dtrace -h -s src/shop.d
    sdtkit-dtrace -G -s src/shop.d
    gcc -I. ../shop.c shop.o
    sdtkit verify a.out
    sdtkit-dtrace -h -s src/shop.d
    dtrace -G -s src/shop.d
    g++ -I. "${STRICT[@]}" -Wold-style-cast -xc++ ../shop.c -xnone shop.o
    sdtkit verify a.out
}

@test "its object keeps guarded probes alive under every linker" {
    for linker in bfd gold lld mold; do
        build sdtkit-dtrace -fuse-ld=$linker -Wl,--gc-sections shop.o
        sdtkit verify --strict --ignore shifted-code --against src/shop.d a.out
    done
    need_bpftrace
    assert_equal "$(bpftrace_lines -e 'usdt:./a.out:shop:till__sale { print(arg0) }' -c ./a.out)" 1
}

@test "it takes the flags that builds pass, and refuses others with status 1" {
    sdtkit-dtrace -h -s src/shop.d -o plain.h
    sdtkit-dtrace -32 -64 -fpic -fPIC -x nolibs -xnolibs --no-pyparsing --types a.o -o flags.h -h -s src/shop.d b.o
    cmp plain.h flags.h
    for arguments in '' '-h' '-s src/shop.d' '-h -s absent.d' '-h -s src/shop.d -z' '-h -s src/shop.d -fast' '-h -s'; do
        # shellcheck disable=SC2086
        run -1 sdtkit-dtrace $arguments
    done
    [ ! -e shop.h ]
}

@test "it passes the checks that configure scripts make" {
    sdtkit-dtrace -G -s src/shop.d -o /dev/null
    [ -c /dev/null ]
    echo 'BEGIN{}' >conftest.d
    sdtkit-dtrace -G -s conftest.d
    sdtkit-dtrace -h -s conftest.d
    echo 'int main(void) { return 0; }' | gcc -include conftest.h -xc - -xnone conftest.o
}

@test "it is as lax about types as dtrace" {
    echo 'provider lax { probe any(int, what ever ** &, struct s); };' >lax.d
    sdtkit-dtrace -h -s lax.d
    printf '#include "lax.h"\nstruct s { long a[3]; };\nvoid f(struct s *s) { LAX_ANY("text", 1.5, *s); }\n' >lax.c
    gcc -Wall -Werror -c lax.c
    assert_equal "$(sites lax.o)" lax:any/3
}

@test "without -C it keeps the probes of every branch that might be taken" {
    printf 'provider shop {\n#ifdef A\nprobe a();\n#else\nprobe b();\n#endif\n};\n' >shop.d
    sdtkit-dtrace -h -s shop.d
    assert_equal "$(grep -c '^DTRACE_PROBE' shop.h)" 2
}

@test "-C honours CPP, -I and -D, and -k keeps what came between" {
    printf 'provider shop {\n#include "more.d"\n};\n' >shop.d
    printf '#ifdef A\nprobe a();\n#endif\n#ifdef B\nprobe b();\n#endif\n#ifdef C\nprobe c();\n#endif\n' >src/more.d
    CPP='gcc -E "-DB=two words"' sdtkit-dtrace -C -Isrc -DA -h -s shop.d
    assert_equal "$(grep '^DTRACE_PROBE' shop.h | xargs)" 'DTRACE_PROBE (shop, a) DTRACE_PROBE (shop, b)'
    CPP=true run -1 sdtkit-dtrace -C -h -s src/shop.d
    CPP=false run -1 sdtkit-dtrace -C -h -s src/shop.d
    run -0 sdtkit-dtrace -k -C -Isrc -DA -G -s shop.d
    grep 'probe a' "$(sed -n 's/^cpp: //p' <<<"$output")"
    grep shop_a_semaphore "$(sed -n 's/^source: //p' <<<"$output")"
}

@test "the sed edits of real builds work on its header" {
    sdtkit-dtrace -h -s src/shop.d -o raw.h
    sdtkit-dtrace -G -s src/shop.d
    sed -e 's/SHOP_/Renamed_/' -e 's/( *char \*/(const char */g' -e 's,void \*,const void *,' raw.h >shop.h
    sed 's/SHOP_/Renamed_/' ../shop.c | gcc -Werror -I. -xc - -xnone shop.o
    assert_equal "$(sites a.out | xargs)" 'shop:open/0 shop:till__sale/2'

    sed -e 's,define STAP_HAS_SEMAPHORES 1,undef STAP_HAS_SEMAPHORES,' \
        -e 's,define _SDT_HAS_SEMAPHORES 1,undef _SDT_HAS_SEMAPHORES,' raw.h >shop.h
    grep -v _ENABLED ../shop.c | gcc -Werror -I. -xc -
    assert_equal "$(readelf -n a.out | grep -c 'Semaphore: 0x0*$')" 2
}

@test "-G is reproducible, and follows CFLAGS" {
    export CFLAGS=$'-O2 -flto -MMD \\\n -fcf-protection=full -pedantic -Werror'
    cp src/shop.d shop.d
    sdtkit-dtrace -G -s shop.d
    (cd src && sdtkit-dtrace -G -s "$PWD/shop.d" -o other.o)
    cmp shop.o src/other.o
    cmp shop.d src/shop.d
    assert_contains "$(readelf -n shop.o)" 'IBT, SHSTK'
    assert_equal "$(ls -A "$TMPDIR")" ''
    sdtkit-dtrace -DSTAP_SDT_V2 -G -s shop.d
    readelf -sW shop.o | grep -E 'DEFAULT .* shop_open_semaphore$'
}

@test "-G follows CC to another machine, and keeps BTI" {
    need_cross_compiler aarch64-linux-gnu
    CC='aarch64-linux-gnu-gcc -O1' CFLAGS=-mbranch-protection=standard sdtkit-dtrace -G -s src/shop.d
    assert_contains "$(readelf -hn shop.o)" 'AArch64 feature: BTI, PAC'
    for target in armv7-linux-gnueabihf mips64el-linux-gnuabi64 riscv64-linux-gnu s390x-linux-gnu; do
        CC="clang --target=$target" sdtkit-dtrace -G -s src/shop.d
        assert_contains "$(readelf -sW shop.o)" shop_open_semaphore
    done
}

@test "a failed or interrupted compiler leaves the earlier object, and no other file" {
    echo earlier >shop.o
    CC=no-such-compiler run -1 sdtkit-dtrace -G -s src/shop.d
    assert_contains "$output" "cannot run 'no-such-compiler'"
    CFLAGS=--no-such-flag run -1 sdtkit-dtrace -G -s src/shop.d
    # shellcheck disable=SC2016
    CC='sh -c "kill $PPID $$"' run -143 sdtkit-dtrace -G -s src/shop.d
    assert_equal "$(cat shop.o)" earlier
    assert_equal "$(find . "$TMPDIR" -mindepth 1 | sort | xargs)" './shop.o ./src ./src/shop.d'
}

@test "parallel runs on the same files do not collide" {
    sdtkit-dtrace -G -s src/shop.d -o ../alone.o
    seq 12 | CPP=cpp xargs -P12 -I{} sdtkit-dtrace -C -G -s src/shop.d
    cmp shop.o ../alone.o
    assert_equal "$(ls -A)" $'shop.o\nsrc'
}

@test "the classic Automake recipe builds with it" {
    cp -r "$DATA/classic/." src/shop.d ../shop.c .
    chmod -R u+w .
    autoreconf -i
    mkdir build && cd build
    ../configure --enable-systemtap DTRACE=sdtkit-dtrace
    make -j2
    assert_contains "$(cat shop.h)" sdtkit-dtrace
    sdtkit verify --strict --against ../shop.d shop
}
