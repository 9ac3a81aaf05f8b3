#!/usr/bin/env bats
# The generated header, as compilers see it.

load provider

COMPILERS=(gcc clang 'g++ -xc++' 'clang++ -xc++')

@test "the header is clean in every language standard, with probes on and off" {
    make_values
    local standard compiler switch
    for standard in c89 c99 c11 c17 c2x c++98 c++11 c++14 c++17 c++20; do
        for compiler in gcc clang; do
            for switch in 1 0; do
                echo "$compiler $standard $switch"
                $compiler -x "${standard%%[0-9]*}" -std=$standard "${STRICT[@]}" -DSDTKIT_PROBES=$switch -c values.c
                assert_equal "$(sites values.o | wc -l)" $((12 * switch))
            done
        done
    done
}

@test "the header adds no warning to builds that ask for many more" {
    header_for app 'probe all(int, bool, string, void *, double, other_t, uint64_t); probe none();'
    cat >app.c <<'END'
#include "app.h"
void f(int n, char *s, double d, long l);
void f(int n, char *s, double d, long l)
{
    if (APP_ALL_ENABLED())
        APP_ALL(n, n > 0, s, &n, d, l, 1u);
    else
        APP_NONE();
    APP_ALL(n, n > 0, "text", f, d, s, 1u);
}
END
    local switch more=(-O2 -Wshadow -Wundef -Wconversion -Wsign-conversion -Wcast-qual -Wredundant-decls)
    for switch in -DSDTKIT_PROBES={1,0}; do
        gcc "${STRICT[@]}" "${more[@]}" -Wdeclaration-after-statement -Wbad-function-cast -Wc++-compat \
            -Wnested-externs -Wlogical-op -Wduplicated-branches -Wnull-dereference "$switch" -c app.c
        g++ -xc++ "${STRICT[@]}" "${more[@]}" -Wold-style-cast -Wuseless-cast \
            -Wzero-as-null-pointer-constant "$switch" -c app.c
        clang -Weverything -Werror -O2 "$switch" -c app.c
        clang++ -xc++ -Weverything -Wno-c++98-compat-pedantic -Werror -O2 "$switch" -c app.c
    done
}

@test "a header of many long declarations passes -pedantic" {
    header_for app "$(seq -f 'probe rather_long_name_%g(const char *first, long second);' 300)"
    printf '#include "app.h"\nint main(void) { APP_RATHER_LONG_NAME_300("", 1); return 0; }\n' >app.c
    for compiler in gcc clang; do
        $compiler -std=c99 "${STRICT[@]}" app.c
        assert_equal "$(sites a.out)" app:rather_long_name_300/2
    done
}

# compiles CALLS COMPILER...
compiles() {
    printf '#include "app.h"\nstruct s { int i; };\nvoid f(int n, int *p, struct s s) { %s; }\n' "$1" >app.c
    # shellcheck disable=SC2068
    ${@:2} -Werror -fsyntax-only app.c
}

@test "probes that share their types are checked, and evaluate their arguments, like any other" {
    header_for app "$(seq -f 'probe like_%g(const char *text, long number, void *place);' 20)"
    cat >app.c <<'END'
#include "app.h"
#define PAIR 1, 2
static long second(long a, long b) { return a ? b : a; }
int main(void) { int n = 0; APP_LIKE_20(TEXT, second(PAIR) + n++, &n); return n; }
END
    for compiler in "${COMPILERS[@]}"; do
        for switch in 1 0; do
            $compiler "${STRICT[@]}" -DSDTKIT_PROBES=$switch -DTEXT='"text"' -o app app.c
            run -$switch ./app
            # shellcheck disable=SC2086
            run ! $compiler "${STRICT[@]}" -DSDTKIT_PROBES=$switch -DTEXT=5 -c app.c
        done
    done
}

@test "a wrong argument is a diagnostic, with probes on and off" {
    header_for app 'probe number(int); probe text(char *); probe thing(struct thing *); probe real(double);'
    local compiler switch call
    for compiler in "${COMPILERS[@]}"; do
        for switch in 1 0; do
            compiles 'APP_NUMBER(n); APP_TEXT("a"); APP_TEXT(NULL); APP_THING(p); APP_THING(0); APP_REAL(n)' \
                "$compiler" -DSDTKIT_PROBES=$switch
            for call in 'NUMBER(p)' 'NUMBER(s)' 'NUMBER(n, n)' 'TEXT(n)' 'TEXT(p)' 'THING(n)' 'THING(s)' 'REAL(p)'; do
                echo "$compiler $switch $call"
                run -1 compiles "APP_$call" "$compiler" -DSDTKIT_PROBES=$switch
            done
        done
    done
}

@test "arguments are evaluated once with probes on, and never with probes off" {
    header_for app 'probe all(int, string, void *, double, other_t);'
    cat >app.c <<'END'
#include "app.h"
static int calls;
static char *text(void) { calls++; return NULL; }
int main(void)
{
    int only_for_the_probe = 3;
    APP_ALL(calls++ + only_for_the_probe, text(), text(), calls++, calls++);
    return calls + 10 * APP_ALL_ENABLED();
}
END
    for compiler in "${COMPILERS[@]}"; do
        $compiler "${STRICT[@]}" -O2 app.c
        run -5 ./a.out
        $compiler "${STRICT[@]}" -O2 -DSDTKIT_PROBES=0 app.c
        run -0 ./a.out
    done
}

@test "with probes off, the object is that of a source without probes" {
    header_for app 'probe all(int, string, void *);'
    printf '#include "app.h"\nint f(int n) { if (APP_ALL_ENABLED()) n++; APP_ALL(n, "gone", &n); return n; }\n' >with.c
    echo 'int f(int n) { return n; }' >without.c
    for compiler in "${COMPILERS[@]}"; do
        cp with.c app.c
        $compiler -O2 -DSDTKIT_PROBES=0 -c -o with.o app.c
        $compiler -O0 -DSDTKIT_PROBES=0 -c -o unoptimised.o app.c
        cp without.c app.c
        $compiler -O2 -c -o without.o app.c
        cmp with.o without.o
        run -1 grep -aE 'gone|sdt|probes' unoptimised.o
    done
}

@test "a travelling header is off until configure's header turns it on" {
    make_values --travel
    header_for app 'probe alone();'
    printf '#include "app.h"\n#include "values.h"\nvoid g(void) { APP_ALONE(); DEMO_NONE(); }\n' >both.c
    gcc -Wundef -Werror -c both.c
    assert_equal "$(sites both.o)" app:alone/0
    echo '#define SDTKIT_PROBES 1' >sdtkit-config.h
    gcc -DHAVE_SDTKIT_CONFIG_H -I. -c both.c
    assert_equal "$(sites both.o | xargs)" 'app:alone/0 demo:none/0'
}

@test "with probes off, the header needs nothing of GNU C" {
    make_values --travel
    clang -std=c89 -fgnuc-version=0 -E -P values.c >plain.c
    run -1 grep -E '__(attribute|asm|typeof|extension|builtin_[a-z_]*)|long long sdtkit' <(sed -n '/sdt2_int64/,$p' plain.c)
    clang -std=c89 -fgnuc-version=0 "${STRICT[@]}" -c values.c
    clang --target=x86_64-pc-windows-msvc -ffreestanding "${STRICT[@]}" -c values.c
}

@test "names that are macros or keywords elsewhere stay names" {
    header_for linux 'probe unix(int class, int linux, int new); probe int(); probe 9lives();'
    printf '#include "linux.h"\nint main(void) { LINUX_UNIX(1, 2, 3); LINUX_INT(); LINUX_9LIVES(); }\n' >app.c
    for compiler in "${COMPILERS[@]}"; do
        $compiler app.c
        assert_equal "$(sites a.out | xargs)" 'linux:9lives/0 linux:int/0 linux:unix/3'
    done
}

@test "a type that the provider file does not define keeps its width and sign" {
    header_for app 'probe any(a_t, b_t, c_t, d_t);'
    cat >app.c <<'END'
#include "app.h"
struct s { unsigned bits : 3; char array[9]; const volatile short half; unsigned char byte; };
void f(struct s *s) { APP_ANY(s->array, s->half, s->byte, s->bits); }
void g(void) { APP_ANY(1.5, 2.5f, (unsigned char)1, f); }
END
    for compiler in "${COMPILERS[@]}"; do
        $compiler "${STRICT[@]}" -c app.c
        readelf -n app.o | grep -E 'Arguments: 8@\S+ -2@\S+ 1@\S+ [14]@'
        $compiler "${STRICT[@]}" -O2 -c app.c
        readelf -n app.o | grep -E 'Arguments: 8@\S+ 4@\S+ 1@\S+ 8@'
    done
}

@test "probes work in templates, lambdas, inline functions and namespaces" {
    header_for app 'probe any(any_t); probe thing(void *);'
    cat >shared.h <<'END'
extern "C" {
#include "app.h"
}
namespace space {
enum class Small : signed char { below = -1 };
template <class T> __attribute__((noinline)) void fire(T value) { APP_ANY(value); }
struct Thing {
    __attribute__((noinline)) Thing() { [this] { if (APP_THING_ENABLED()) APP_THING(nullptr); else APP_THING(this); }(); }
};
}
END
    echo '#include "shared.h"
void other() { space::fire(space::Small::below); space::Thing(); }' >other.cc
    sed 's/void other/int main/' other.cc >main.cc
    for compiler in g++ clang++; do
        for linker in bfd gold lld mold; do
            $compiler -std=c++11 "${STRICT[@]}" -O1 -fuse-ld=$linker -Wl,--gc-sections main.cc other.cc
            ./a.out
            assert_equal "$(sites a.out | grep any)" app:any/1
            readelf -n a.out | grep 'Arguments: -1@'
            run -1 grep 'Location: 0x0*,' <(readelf -n a.out)
        done
    done
}

@test "a C++ temporary outlives the probe that points into it" {
    header_for app 'probe say(const char *text, int n, const void *data, text_t other);'
    cat >main.cc <<'END'
#include "app.h"
struct word {
    char text[6];
    word() { __builtin_strcpy(text, "alive"); }
    ~word() { *static_cast<volatile char *>(text) = 0; }
    const char *c_str() const { return text; }
};
template <class T> void say() { APP_SAY(T().c_str(), 1, T().c_str(), T().c_str()); }
int main() { say<word>(); }
END
    for build in g++ clang++ 'g++ -DSDTKIT_USE_SYS_SDT_H'; do
        $build "${STRICT[@]}" main.cc -o main
        # shellcheck disable=SC2016
        run -0 gdb -nx -batch -ex 'break -probe-stap app:say' -ex run \
            -ex 'printf "<%s %s %s>\n", (char *)$_probe_arg0, (char *)$_probe_arg2, (char *)$_probe_arg3' ./main
        assert_contains "$output" "<alive alive alive>"
    done
}

@test "a tracer sees a local buffer that only the probe reads" {
    header_for app 'probe say(const char *text); probe point(struct place *at);'
    cat >main.c <<'END'
#include "app.h"
int main(int argc, char **argv)
{
    char text[] = "before";
    int place[2] = {7, 0};
    (void)argv;
    place[1] = argc + 40;
    APP_SAY(text);
    text[0] = 'x';
    APP_POINT(place);
    return 0;
}
END
    for compiler in "${COMPILERS[@]}"; do
        $compiler -O2 main.c -o main
        # shellcheck disable=SC2016
        run -0 gdb -nx -batch -ex 'break -probe-stap app:say' -ex 'break -probe-stap app:point' -ex run \
            -ex 'printf "<%s>\n", (char *)$_probe_arg0' -ex continue \
            -ex 'printf "<%d>\n", ((int *)$_probe_arg0)[1]' ./main
        assert_contains "$output" '<before>'
        assert_contains "$output" '<41>'
    done
}

@test "a header has only the kinds of argument that its provider uses" {
    header_for app 'probe plain(int n, const char *text);'
    run -1 grep -E 'template|double|int64|bool|ADDRESS' app.h
}

@test "include order does not matter, and plain DTRACE_PROBE works beside the header" {
    make_values
    echo '#include <sys/sdt.h>' >sdt.h
    echo 'void plain(int n) { DTRACE_PROBE1(plain, probe, n); }' >plain.c
    for order in 'sdt.h values.c plain.c' 'values.h sdt.h plain.c values.c'; do
        # shellcheck disable=SC2086
        printf '#include "%s"\n' $order >all.c
        gcc -Wall -Wextra -Werror -O2 all.c
        assert_contains "$(sites a.out)" plain:probe/1
        assert_gdb_sees ./a.out
    done
}

@test "a header made by dtrace works beside it, in either order" {
    make_values
    echo 'provider old { probe timer(int); };' >old.d
    dtrace -h -s old.d
    dtrace -G -s old.d
    echo 'void old(int n) { if (OLD_TIMER_ENABLED()) OLD_TIMER(n); }' >old.c
    for order in 'old.h values.c old.c' 'values.h old.h old.c values.c'; do
        # shellcheck disable=SC2086
        printf '#include "%s"\n' $order >all.c
        gcc -Wall -Wextra -Werror -O2 all.c old.o
        assert_contains "$(sites a.out)" old:timer/1
        run -1 grep 'Semaphore: 0x0*$' <(readelf -n a.out)
        assert_gdb_sees ./a.out
    done
}

@test "two headers of one provider, which overlap, meet in a file and in a link" {
    echo 'provider app { probe both(); probe one(); };' >one.d
    echo 'provider app { probe both(); probe two(); };' >two.d
    sdtkit gen --header -o one.h one.d
    sdtkit gen --header -o two.h two.d
    printf '#include "one.h"\n#include "two.h"\nint main(void) { APP_BOTH(); APP_ONE(); }\n' >main.c
    printf '#include "two.h"\nvoid f(void) { APP_BOTH(); APP_TWO(); }\n' >f.c
    for order in 'main.c f.c' 'f.c main.c'; do
        # shellcheck disable=SC2086
        gcc -Werror $order
        assert_equal "$(sites a.out | xargs)" 'app:both/0 app:both/0 app:one/0 app:two/0'
        assert_equal "$(readelf -n a.out | sed -n 's/.*Semaphore://p' | sort -u | wc -l)" 3
    done
}

@test "-masm=intel changes no operand" {
    need_x86_64
    make_values
    for compiler in gcc clang; do
        for level in -O0 -O2; do
            $compiler $level -o usual values.c
            $compiler $level -masm=intel -o intel values.c
            diff <(readelf -n usual | grep Arguments:) <(readelf -n intel | grep Arguments:)
        done
        assert_gdb_sees ./intel
    done
}

@test "each site is a nop, then a long nop for libbpf and one for sdtkit" {
    need_x86_64
    header_for app 'probe only();'
    printf '#include "app.h"\nvoid f(void) { APP_ONLY(); }\n' >app.c
    gcc -O2 -fcf-protection=none -c app.c
    objcopy -O binary -j .text app.o text
    assert_equal "$(od -An -tx1 text | xargs)" '90 66 2e 0f 1f 84 00 00 00 00 00 0f 1f 84 00 73 64 74 6b c3'
    readelf -n app.o | grep 'Location: 0x0*,'
}

@test "a binary has one note of declarations, in the documented format, which is not loaded" {
    header_for app 'probe sale(int item, const char *, size_t n, void *p, double d, Oid o);
        /* @optional */ probe rare(uint8_t);'
    printf '#include "app.h"\nint main(void) { APP_RARE(1); }\n' >main.c
    echo '#include "app.h"' >other.c
    gcc main.c other.c
    strip a.out
    objcopy --dump-section .note.sdtkit=note a.out
    assert_equal "$(od -An -tu4 -N12 note | xargs)" '7 109 1'
    assert_equal "$(tail -c +13 note | tr -s '\0' '\n')" 'sdtkit
app:sale;i4 item int;s arg2 const char *;uw n size_t;p p void *;f d double;x o Oid
app:rare?;u1 arg1 uint8_t'
    assert_lacks "$(readelf -lW a.out)" .note.sdtkit
}

@test "the macros of sys/sdt.h serve where the header does not know the machine" {
    make_values
    # In C++ those macros take every enum for unsigned.
    sed -i 's/^typedef enum/enum/; s/^} colour_t;/};\ntypedef int colour_t;/' values.c
    for compiler in "${COMPILERS[@]}"; do
        $compiler -Wall -Wextra -Werror -DSDTKIT_USE_SYS_SDT_H values.c
        assert_gdb_sees ./a.out
    done
    clang --target=mips64el-linux-gnuabi64 -ffreestanding -idirafter "$(dirname "$(gcc -M -include sys/sdt.h -xc /dev/null |
        grep -o '[^ ]*/sys/sdt.h')")/.." -c values.c
    assert_equal "$(sites values.o | wc -l)" 12
}
