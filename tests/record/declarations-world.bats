# The declarations that sdtkit carries, on programs that must be installed, downloaded or built.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/conda
load ../lib/debian
load ../lib/trace
load subjects

setup_file() {
    need_dpkg || return 0
}

assert_all_declared() {
    assert_lacks "$stderr" undeclared-probe
    assert_lacks "$(cat trace/metadata)" _arg1
}

@test "HotSpot's methods and contended monitors" {
    cat >Work.java <<'END'
public class Work {
    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    public static void main(String[] words) throws Exception {
        Work lock = new Work();
        Thread other = new Thread() { public void run() { synchronized (lock) { fib(10); } } };
        synchronized (lock) {
            other.start();
            while (other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        }
        other.join();
    }
}
END
    javac Work.java
    record --skip 'hotspot_jni:*' java -XX:+DTraceMethodProbes -XX:+DTraceMonitorProbes Work
    assert_all_declared
    assert_equal "$(label_count hotspot:method fib) $(label_count hotspot:monitor__contended Work)" "177 1"
    assert_readers_agree trace
}

@test "the glibc of RHEL 9: threads, and waits for a mutex" {
    need_x86_64
    conda_packages sysroot_linux-64=2.34
    libraries=$CONDA_DIR/x86_64-conda-linux-gnu/sysroot/lib64
    gcc -xc -o locks - "-Wl,-rpath,$libraries,--dynamic-linker,$libraries/ld-linux-x86-64.so.2" <<'END'
#include <pthread.h>
pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER;
void *work(void *none) { pthread_mutex_lock(&big_lock); pthread_mutex_unlock(&big_lock); return none; }
int main(void) { pthread_t thread; return pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0); }
END
    record ./locks
    assert_all_declared
    assert_contains "$(events --event libc:pthread_start trace)" function=work
    assert_equal "$(label_count libc:mutex big_lock)" 1
}

@test "GLib's dispatches, by their callbacks" {
    source=$(debian_source glib2.0) || skip_for_download "GLib's source"
    meson setup built "$source" -Ddtrace=true -Dtests=false -Doptimization=0 -Ddebug=false \
        -Dselinux=disabled -Dlibmount=disabled -Dnls=disabled --wrap-mode=nodownload >/dev/null
    meson compile -C built gobject-2.0 >/dev/null
    gcc -xc -o loop - -I"$source" -I"$source/glib" -Ibuilt -Ibuilt/glib -Lbuilt/glib -Lbuilt/gobject \
        -lgobject-2.0 -lglib-2.0 <<'END'
#include <glib-object.h>
static gboolean on_tick(gpointer loop) { g_main_loop_quit(loop); return FALSE; }
int main(void) {
    GMainLoop *loop = g_main_loop_new(NULL, FALSE);
    g_timeout_add(1, on_tick, loop);
    g_main_loop_run(loop);
    g_object_unref(g_object_new(G_TYPE_OBJECT, NULL));
}
END
    record env LD_LIBRARY_PATH=built/glib:built/gobject ./loop
    assert_all_declared
    assert_equal "$(label_count glib:main on_tick) $(count gobject:object__new)" "1 1"
}

@test "Perl's subroutines" {
    source=$(debian_source perl) || skip_for_download "Perl's source"
    cp -a "$source" perl
    (cd perl && sh Configure -des -Dusedtrace -Doptimize=-O0 && make miniperl) >log 2>&1 </dev/null ||
        fail "$(tail log)"
    record perl/miniperl -e 'sub fib { $_[0] < 2 ? $_[0] : fib($_[0] - 1) + fib($_[0] - 2) } fib(10)'
    assert_all_declared
    assert_equal "$(label_count perl:sub fib)" 177
    assert_contains "$(events)" "perl:sub__entry(subroutine=fib, file=-e, line=1, package=main)"
}
