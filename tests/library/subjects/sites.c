/* Connecting, switching and listing. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>

#include "app.h"
#include "check.h"

static int evaluations;
static char said[64];

__attribute__((noinline)) void fire(void);
void fire(void)
{
    sdtkit_tracepoint(app, step, (evaluations++, 5), "text");
}

static void add(void *sum, int number, const char *text)
{
    CHECK(!strcmp(text, "text") || !strcmp(text, "plugin"));
    *(int *)sum += number;
}

static void say(void *count, const char *name, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
static void say(void *count, const char *name, const char *format, va_list arguments)
{
    int length = sprintf(said, "%s ", name);

    vsprintf(said + length, format, arguments);
    ++*(int *)count;
}

static void functions(void)
{
    int sums[100] = {0};

    fire();
    CHECK(evaluations == 0 && !sdtkit_tracepoint_enabled(app, step));
    for (int i = 0; i < 100; i++)
        CHECK(sdtkit_connect(app, step, add, &sums[i]) == 0);
    CHECK(sdtkit_connect(app, step, add, &sums[0]) == -EEXIST);
    CHECK(sdtkit_tracepoint_enabled(app, step));
    fire();
    CHECK(sdtkit_disconnect(app, step, add, &sums[0]) == 0);
    CHECK(sdtkit_disconnect(app, step, add, &sums[0]) == -ENOENT);
    fire();
    CHECK(sdtkit_disable("app:*") == 0);
    fire();
    CHECK(sdtkit_enable("*:step") == 0);
    fire();
    CHECK(sums[0] == 5 && evaluations == 3);
    for (int i = 1; i < 100; i++)
        CHECK(sums[i] == 15 && sdtkit_disconnect(app, step, add, &sums[i]) == 0);
    fire();
    CHECK(evaluations == 3);
}

static void markers(void)
{
    int count = 0, other = 0;

    for (int round = 0; round < 3; round++) {
        sdtkit_mark(app, hello, "%s %d %.1f", "to", ++evaluations, 1.5);
        sdtkit_mark(elsewhere, hello, "no");
        if (round == 0)
            CHECK(sdtkit_marker_connect("app:*", say, &count) == 0 &&
                  sdtkit_marker_connect("app:hello", say, &other) == 0);
        if (round == 1)
            CHECK(sdtkit_marker_disconnect("app:*", say, &count) == 0);
    }
    CHECK(count == 1 && other == 2 && !strcmp(said, "app:hello to 2 1.5"));
}

static void print_sites(const char *when)
{
    size_t count;
    struct sdtkit_site *sites = sdtkit_sites(&count);

    for (size_t i = 0; i < count; i++)
        if (strstr(sites[i].file, "plugin.c"))
            printf("%s %s line=%u marker=%d active=%d\n", when, sites[i].name, sites[i].line,
                   sites[i].is_marker, sites[i].is_active);
    free(sites);
}

static void plugins(void)
{
    int sum = 0;

    CHECK(sdtkit_connect(app, step, add, &sum) == 0);
    print_sites("before");
    for (int round = 0; round < 2; round++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        void (*function)(int);

        CHECK(plugin);
        *(void **)&function = dlsym(plugin, "plugin_fire");
        function(7);
        print_sites(round ? "disabled" : "loaded");
        CHECK(dlclose(plugin) == 0 && sdtkit_disable("app:step") == 0);
        print_sites("after");
    }
    CHECK(sum == 7);
}

static void other_prototype(void)
{
    CHECK(dlopen("./other.so", RTLD_NOW));
    CHECK(sdtkit_connect(app, step, add, NULL) == -EPROTOTYPE);
}

static sem_t entered;
static int has_left;

static void linger(void *unused, int number, const char *text)
{
    (void)number, (void)text;
    CHECK(sdtkit_synchronize() == -EDEADLK);
    CHECK(sdtkit_disconnect(app, step, linger, unused) == 0);
    sem_post(&entered);
    usleep(200 * 1000);
    __atomic_store_n(&has_left, 1, __ATOMIC_RELAXED);
}

static void *fire_in_thread(void *unused)
{
    fire();
    return unused;
}

static void synchronize(void)
{
    pthread_t thread;

    sem_init(&entered, 0, 0);
    CHECK(sdtkit_connect(app, step, linger, NULL) == 0);
    pthread_create(&thread, NULL, fire_in_thread, NULL);
    sem_wait(&entered);

    pid_t child = fork();
    if (child == 0)
        _exit(sdtkit_synchronize() || sdtkit_disable("*"));
    CHECK(sdtkit_synchronize() == 0 && __atomic_load_n(&has_left, __ATOMIC_RELAXED));
    await(child);
    pthread_join(thread, NULL);
}

static bool step_is_nop(void)
{
    size_t count, i = 0;
    struct sdtkit_site *sites = sdtkit_sites(&count);

    while (strcmp(sites[i].name, "app:step") != 0)
        i++;

    bool is_nop = sites[i].is_nop;
    free(sites);
    return is_nop;
}

static void save_code(const char *path)
{
    FILE *file = fopen(path, "w");

    for (int i = 0; i < 128; i++)
        fputc(((const unsigned char *)(uintptr_t)fire)[i], file);
    fclose(file);
}

static void code(void)
{
    save_code("idle");
    CHECK(step_is_nop() && sdtkit_connect(app, step, add, NULL) == 0 && !step_is_nop());
    save_code("active");
    CHECK(sdtkit_disconnect(app, step, add, NULL) == 0 && step_is_nop());
    save_code("idle-again");
}

/* Gives up the right to write code, as a service with MemoryDenyWriteExecute has. */
static void deny_writing_code(void)
{
    if (prctl(65 /* PR_SET_MDWE */, 1L, 0L, 0L, 0L) != 0)
        exit(77);
}

static void sealed(void)
{
    deny_writing_code();
    execl("/proc/self/exe", "sites", "by_flag", (char *)NULL);
    CHECK(false);
}

static void by_flag(void)
{
    CHECK(!step_is_nop());
    functions();
    evaluations = 0;
    CHECK(sdtkit_enable("*") == 0);
    markers();
}

static void sealed_later(void)
{
    deny_writing_code();
    CHECK(sdtkit_connect(app, step, add, NULL) == -EACCES && !sdtkit_tracepoint_enabled(app, step));
}

int main(int argc, char **argv)
{
    CASE(functions);
    CASE(markers);
    CASE(plugins);
    CASE(other_prototype);
    CASE(synchronize);
    CASE(code);
    CASE(sealed);
    CASE(by_flag);
    CASE(sealed_later);
    return 2;
}
