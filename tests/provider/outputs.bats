#!/usr/bin/env bats
# The tapset, the bpftrace script and the reference, each read by its real consumer.

load provider

# elaborate TAPSET PROBE-POINT: runs stap's second pass on a use of the aliases.
elaborate() {
    mkdir -p tapsets && cp "$1" tapsets/
    stap_without_kernel -p2 -I tapsets -e "probe $2 { println(probestr) }" "${@:3}"
}

need_cmark() {
    command -v cmark-gfm >/dev/null || skip_for_lack cmark-gfm
}

render() {
    cmark-gfm --unsafe -e table -e strikethrough "$1"
}

make_hostile() {
    cat >app.d <<'END'
provider app {
    // */ probe begin { system("x") } /* "quoted" ??/
    // process("@SDTKIT_BINARY@").provider("app").mark("phantom") \
    //
    // # Heading <script>alert(1)</script> [link](page) ![image](file) &amp; *a* __b__ ~~c~~
    // ```
    // 1. `<b>` `kept_code` `` ` ``
    // ===
    // @param n a | b */ <i> \
    probe hostile(int n);
};
END
    printf '#include "app.h"\nint main(void) { APP_HOSTILE(1); return 0; }\n' >app.c
    sdtkit gen --header -o app.h app.d
    gcc -std=c99 "${STRICT[@]}" app.c
}

@test "a tapset passes stap -p2, with a named variable for each argument" {
    make_values
    gcc -O2 values.c
    sdtkit gen --tapset --binary a.out -o demo.stp values.d
    assert_contains "$(cat demo.stp)" "process(\"$PWD/a.out\").provider(\"demo\").mark(\"text\")"
    run -0 elaborate demo.stp 'demo_*'
    assert_equal "$(grep -c '^process(.*a.out").statement' <<<"$output")" 12
    run -0 stap_without_kernel -I tapsets -L demo_text
    assert_contains "$output" 'text:string'
    sdtkit verify --strict --tapset demo.stp a.out
}

@test "arguments named after keywords work in the tapset and the script" {
    header_for app 'probe page(int next, int next_, char *function, int probestr, int argv, int pid);'
    printf '#include "app.h"\nint main(void) { APP_PAGE(1, 2, "three", 4, 5, 6); }\n' >app.c
    gcc app.c
    sdtkit gen --tapset --binary a.out -o app.stp app.d
    elaborate app.stp app_page
    run -0 stap_without_kernel -I tapsets -L app_page
    for variable in next__:long next_:long function_:string probestr_:long argv_:long pid:long probestr:string; do
        assert_contains "$output" " $variable"
    done
    need_bpftrace
    sdtkit gen --bpftrace --binary a.out -o app.bt app.d
    assert_equal "$(bpftrace_lines app.bt -c ./a.out)" 'page(next=1, next_=2, function=three, probestr=4, argv=5, pid=6)'
}

@test "an alias works with any one of several binaries, or with the command that stap runs" {
    header_for app 'probe always(); /* @optional */ probe sometimes();'
    printf '#include "app.h"\nint main(void) { APP_ALWAYS(); }\n' >app.c
    gcc app.c -o 'odd "name'
    sdtkit gen --tapset --binary /no/such/file --binary 'odd "name' -o app.stp app.d
    elaborate app.stp 'app_*'
    gcc app.c
    sdtkit gen --tapset -o app.stp app.d
    elaborate app.stp 'app_*' -c ./a.out
    run -2 sdtkit gen --tapset --binary absent app.d
    assert_contains "$output" 'absolute path'
}

@test "a travelling tapset has the form that the make rules read" {
    make_hostile
    echo 'provider app { /* @optional */ probe rare(); };' >>app.d
    sdtkit gen --tapset --travel -o app.stp.in app.d
    assert_equal "$(awk -F'"' '$5 == ").mark(" { print $2, $4, $6 $7 }' app.stp.in)" '@SDTKIT_BINARY@ app hostile)
@SDTKIT_BINARY@ app rare) ?'
    assert_equal "$(grep -c @SDTKIT_BINARY@ app.stp.in)" 2
}

@test "comments and file names cannot break out of the header or the tapset" {
    make_hostile
    cp app.d $'odd\n*\n#error ??.d'
    sdtkit gen --header -o app.h odd*.d
    gcc -std=c99 "${STRICT[@]}" app.c
    sdtkit gen --tapset --binary a.out -o app.stp odd*.d
    run -0 stap_without_kernel -p1 app.stp
    assert_contains "$output" 'probe app_hostile ='
    assert_lacks "$output" begin
    elaborate app.stp app_hostile
}

@test "comments cannot break out of the script, which takes the binary as an argument" {
    need_bpftrace
    make_hostile
    sdtkit gen --bpftrace -o app.bt app.d
    assert_equal "$(bpftrace_lines app.bt "$PWD/a.out" -c ./a.out)" 'hostile(n=1)'
}

@test "the script reads six literals that the program never touches, and skips an absent probe" {
    need_bpftrace
    header_for app 'probe six(string a, string b, string c, string d, string e, string f); probe absent();'
    printf '#include "app.h"\nint main(void) { APP_SIX("1", "2", "3", "4", "5", "6"); }\n' >app.c
    gcc -O2 app.c -o app+1
    sdtkit gen --bpftrace --binary app+1 -o app.bt app.d
    assert_equal "$(bpftrace_lines app.bt -c ./app+1)" 'six(a=1, b=2, c=3, d=4, e=5, f=6)'
}

@test "the reference has each probe's text, names and arguments" {
    cat >app.d <<'END'
provider app {
    /**
     * A sale of `count` items is done.
     *
     * @optional
     * @param count how many,
     *        at least one
     * @param next the next till_id
     */
    probe sale__done(int count, const char *next);
};
END
    sdtkit gen --doc -o app.md app.d
    need_cmark
    run -0 render app.md
    assert_contains "$output" '<h3><code>app:sale__done</code></h3>
<p>A sale of <code>count</code> items is done.</p>'
    assert_contains "$output" '<code>APP_SALE_DONE(count, next)</code>'
    assert_contains "$output" 'Optional'
    assert_contains "$output" '<td>how many, at least one</td>'
    assert_contains "$output" '<td><code>next</code> (<code>next_</code> in SystemTap)</td>
<td><code>const char *</code></td>
<td>the next till_id</td>'
}

@test "comments stay text in the reference" {
    make_hostile
    sdtkit gen --doc -o app.md app.d
    need_cmark
    run -0 render app.md
    assert_equal "$(grep -o '<[a-z0-9]*' <<<"$output" | grep -v '<$' | sort -u | xargs)" \
        '<code <h1 <h2 <h3 <li <p <table <tbody <td <th <thead <tr <ul'
    assert_equal "$(grep -c '^<h[1-6]' <<<"$output")" 3
    assert_contains "$output" '# Heading &lt;script&gt;alert(1)&lt;/script&gt; [link](page)'
    assert_contains "$output" '<td>a | b */ &lt;i&gt; \</td>'
}

@test "@optional counts only as a line or a sentence of its own" {
    is_optional() {
        printf 'provider app {\n/* %b */\nprobe rare();\n};\n' "$1" >app.d
        sdtkit gen --tapset --travel -o app.stp app.d || return 2
        grep -qF 'mark("rare") ?' app.stp
    }
    # shellcheck disable=SC2016
    for comment in 'This is not @optional.' "It isn't @optional" 'non-@optional' 'It is not\n * @optional.' \
        'See `@optional`' 'Unlike debug, which is @optional, this always fires.' '@optional is for others' \
        'Always fires. @optional\n * probes do not.' 'Linux only @optional' '@optionally' '@Optional'; do
        run -1 is_optional "$comment"
    done
    for comment in @optional @optional. 'Not on BSD. @optional' 'Not on BSD\n * @optional' \
        '@optional. Not on BSD.' '@optional\n * not on BSD' 'Rare.\r\n *\t@optional \r\n'; do
        is_optional "$comment"
        assert_lacks "$(cat app.stp)" @optional
    done
    echo 'provider app { probe open(char *path, int flags /* @optional */); };' >app.d
    assert_lacks "$(sdtkit gen --tapset --travel app.d)" '?'
}

# length_of DECLARATION: the operand at which the tapset cuts a string, or nothing.
length_of() {
    printf 'provider app {\n%b\n};\n' "$1" >app.d
    sdtkit gen --tapset --travel -o app.stp app.d && sed -n 's/.*user_string_n([^,]*, .\([^,]*\),.*/\1/p' app.stp
}

@test "a string is cut at the next argument if that is plainly named as its length" {
    for names in key,keylen key,key_len key,keyLength key,key_size buffer,len text,length table_name,name_len \
        path,path_len filename,filename_len; do
        assert_equal "$names $(length_of "probe p(const char *${names%,*}, size_t ${names#*,});")" "$names arg2"
    done
    for names in key,size key,value_len path,len filename,length file,file_size content_type,content_length \
        class_name,name_size key,count; do
        assert_equal "$names $(length_of "probe p(const char *${names%,*}, size_t ${names#*,});")" "$names "
    done
    assert_equal "$(length_of 'probe p(char *, apr_size_t); /* (key, keylen) */')" arg2
    assert_equal "$(length_of 'probe p(char *key, char *keylen); probe q(void *key, int keylen);')" ""
    assert_equal "$(length_of 'probe p(char *key, int id, int keylen);')" ""
}

@test "@length names another argument, or none" {
    assert_equal "$(length_of '/* A hit. @length item n */\nprobe p(int n, char *item, int len);')" arg1
    assert_lacks "$(cat app.stp)" @length
    assert_equal "$(length_of '// @length arg1 arg2\n// @length arg3 arg2\nprobe p(char *, int, char *);' | xargs)" "arg2 arg2"
    assert_equal "$(length_of 'probe p(char *name, int len); /* @length name none */')" ""
    assert_equal "$(length_of '/* @key: the key\n@len: key length */\nprobe p(char *key, int len);')" arg2
    # shellcheck disable=SC2016
    assert_equal "$(length_of '/* No `@length key n` here. */\nprobe p(char *key, int n);')" ""
}

@test "a @length that is wrong, misspelt or misplaced is an error" {
    for comment in '@length kye n' '@length key m' '@length n key' '@length key key' '@length key' '@lenght key n' \
        '@Length key n' '@len key n' '@length: key n' 'Found, @length key n' '@length key n bytes' \
        '@param n the count @length key n' '@length key n */\n\n/*'; do
        run -2 length_of "/* $comment */\nprobe p(char *key, int n);"
        assert_contains "$output" "app.d:"
        assert_contains "$output" "hint: "
    done
}

make_counted() {
    cp "$SRCDIR"/tests/record/subjects/counted.* .
    sdtkit gen --header -o counted.h counted.d
    gcc -O2 "${STRICT[@]}" counted.c
}

@test "only probes with a @length tag get a note of version 2, beside version 1" {
    make_counted
    objcopy --dump-section .note.sdtkit=note a.out
    assert_equal "$(tr -s '\0' '\n' <note | grep -a '^cache:' | sed 's/;[^@][^;]*//g' | xargs -d'\n')" \
        "cache:get cache:put cache:open cache:wide cache:put;@length item count cache:open;@length name none"
    sdtkit verify --strict --against counted.d a.out
}

@test "the tapset and the script cut counted strings" {
    make_counted
    sdtkit gen --tapset --binary a.out -o counted.stp counted.d
    elaborate counted.stp 'cache_*' >/dev/null
    need_bpftrace
    sdtkit gen --bpftrace --binary a.out -o counted.bt counted.d
    # bpftrace has its own limit, reads a byte more than it shows, and prints nothing for a fault.
    assert_equal "$(bpftrace_lines counted.bt -c ./a.out | grep -v -e xxx -e 'keylen=4)' | sed 's/^/cache:/' | sort -u)" \
        "$(grep -v -e '[0-9]x' -e 'keylen=4)' counted.txt | sed 's/<unreadable>//' | sort)"
}
