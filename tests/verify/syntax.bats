#!/usr/bin/env bats
# What verify says about a tapset's syntax. grammar.bats compares its verdicts with stap's at large.
# shellcheck disable=SC2016
load subjects

setup_file() {
    cd "$BATS_FILE_TMPDIR" && stage root
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ROOT=(--root "$BATS_FILE_TMPDIR/root")
}

stap_parses() {
    stap_without_kernel -g -p1 test.stp >stap.log 2>&1
}

# assert_rejected TEXT PLACE CAUSE: and stap rejects it too.
assert_rejected() {
    printf '%b\n' "$1" >test.stp
    assert_finds 1 tapset-syntax "${ROOT[@]}" --tapset test.stp
    assert_contains "$output" "test.stp:$2: error: $3"
    if stap_parses; then fail "stap accepts: $1"; fi
}

repeat() {
    yes -- "$2" | head -n "$1" | tr -d '\n'
}

@test "every construct of the language is accepted" {
    cp "$SUBJECTS/language.stp" test.stp
    stap_parses
    run sdtkit verify "${ROOT[@]}" --tapset test.stp
    assert_contains "$output" "2 tapsets"
    [[ ! $output =~ tapset-(syntax|unchecked)|unreadable-input ]]
}

@test "the operators that came after SystemTap 4.8 are accepted" {
    echo 'function f(x) { return @enumname(@enum("A")) . @enumname(x, "enum e", "kernel") }' >test.stp
    assert_passes "${ROOT[@]}" --tapset test.stp
}

@test "a faulty declaration is shown with its line, column and cause" {
    assert_rejected 'global A = 0,\n  B = 1 C = 2' 2:9 "expected ',' between two globals, but found 'C'"
    assert_rejected 'global a\nprivate a' 2:9 "the global 'a' is already declared"
    assert_rejected 'global a[0]' 1:10 'the size of an array must be from 1 to 2147483647'
    assert_rejected 'global a[2] = 1' 1:13 'an array cannot have an initial value'
    assert_rejected 'function f(a, a) { }' 1:15 "the parameter 'a' is already declared"
    assert_rejected 'function f:int() { }' 1:12 "expected 'string' or 'long', but found 'int'"
    assert_rejected 'probe a, b = begin { }' 1:12 "an alias has one name before each '='"
    assert_rejected 'probe a = begin { };' 1:20 "expected 'probe', 'function', 'global', 'private' or '%{', but found ';'"
    assert_rejected 'probe a += begin { }, { }' 1:18 "an alias with a prologue and an epilogue needs '='"
    assert_rejected 'probe a = {b ?, c}.d { }' 1:19 "a point cannot go on after '?'"
    assert_rejected 'probe a = {b ?, c} ? { }' 1:20 "this point already has a '?' or '!'"
    assert_rejected '\xef\xbb\xbfprobe begin { }' 1:1 'SystemTap does not accept a byte order mark'
}

@test "a faulty statement is shown with its line, column and cause" {
    assert_rejected 'probe begin { limit = 1 }' 1:15 "expected a statement, but found the keyword 'limit'"
    assert_rejected 'probe begin {\n  x = 1\nprobe end { }' 3:1 "expected '}' to close the '{' on line 1"
    assert_rejected 'probe begin { return 1 }' 1:15 "'return' is only for functions"
    assert_rejected 'probe begin { printf("%lld", 1) }' 1:22 "SystemTap's formats have no conversion '%lld'"
    assert_rejected 'probe begin { printd(",", 1) }' 1:28 'expected two values after the delimiter'
    assert_rejected 'probe begin { x = 09 }' 1:19 "'09' is not a number"
    assert_rejected 'probe begin { x = 18446744073709551616 }' 1:19 'this number does not fit in 64 bits'
    assert_rejected 'probe begin { x = &(&$y) }' 1:19 'this takes the address of an address'
    assert_rejected 'probe begin { x = $y$->z }' 1:22 "'->' cannot follow a value that is pretty-printed"
    assert_rejected 'probe begin { foreach (k+ in a-) ; }' 1:31 'this foreach is already sorted'
    assert_rejected 'probe begin { x = "a }' 1:19 'this string does not end'
}

@test "a fault in a macro or a conditional is shown where the file uses it" {
    assert_rejected '@define m(a) %( x = = @a %)\nprobe begin { @m(1) }' 2:15 "expected a value, but found '='"
    assert_rejected '@define m(a) %( @a %)\nprobe begin { @m(1, 2) }' 2:15 'the macro @m has too many arguments'
    assert_rejected '@define m %( %)\n@define m %( %) probe begin { }' 2:9 'the macro @m is already defined'
    assert_rejected 'probe begin { %( arch < "x" %? 1 %) }' 1:23 "expected '==' or '!=', but found '<'"
    assert_rejected 'probe begin { %( 1 == 1 %? 1 }' 1:15 "this has no matching '%)'"
    assert_rejected 'probe begin { x = @choose_defined($a) }' 1:37 "expected ',', but found ')'"
    assert_rejected 'global 1\n%)' 1:8 "expected the name of a global, but found '1'"
}

@test "a library of macros holds only definitions, and does not see the macros of its user" {
    printf '@define outer %%( @inner %%)\nglobal g\n' >test.stpm
    assert_finds 1 tapset-syntax "${ROOT[@]}" --tapset test.stpm
    assert_contains "$output" "test.stpm:2:1: error: expected only definitions of macros"
    sed -i 2d test.stpm
    echo '@define inner %( 1 %) probe begin { x = @outer }' >test.stp
    assert_warns tapset-unchecked "${ROOT[@]}" --tapset test.stpm --tapset test.stp
    assert_contains "$output" "depends on @inner"
}

@test "a macro that is not among the files may hold anything, and hides no other fault" {
    for text in 'function f() { x = @other(1, long) }' '@other(a) b c' 'global @other' 'probe begin { @other { } else { } }' \
        '%( @other %? global g %)' 'probe begin { x = @1 }'; do
        echo "$text" >test.stp
        assert_warns tapset-unchecked "${ROOT[@]}" --tapset test.stp
        echo 'probe end { x = }' >>test.stp
        assert_finds 1 tapset-syntax "${ROOT[@]}" --tapset test.stp
    done
}

@test "SystemTap's general macros need not be among the files" {
    cat >test.stp <<'END'
@__private30 function f(p) {
    @try_assign(x, @container_of(p, "struct a", next)->b + @cast_sizeof("long"), @MAXSTRINGLEN)
    return @type_member_defined("struct a", b) ? @offsetof("struct a", b) : @task(p)->pid
}
END
    stap_parses
    assert_passes "${ROOT[@]}" --tapset test.stp
}

@test "nesting has a limit, and a long chain is not nesting" {
    for open in '(' '{' 'if (1) ' 'f(' 'a[' '1 ? '; do
        echo "probe begin { $(repeat 100000 "$open")" >test.stp
        run -2 sdtkit verify "${ROOT[@]}" --tapset test.stp
        assert_contains "$output" "nested deeper than the limit of 256"
    done
    for link in 'if (1) x else ' 'x = ' '1 ? 2 : ' '! ' '1 + '; do
        echo "probe begin { $(repeat 10000 "$link") $(repeat 250 '(') 1 $(repeat 250 ')') }" >test.stp
        assert_passes "${ROOT[@]}" --tapset test.stp
    done
}
