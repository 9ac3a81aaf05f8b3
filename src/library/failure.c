#include "library/failure.h"

#include <pthread.h>
#include <sdtkit/sdtkit.h>
#include <stdlib.h>
#include <string.h>

/* A __thread buffer would use up the little static TLS that is left for dlopen(). */
static pthread_key_t key;
static bool has_key;

static void create_key(void)
{
    has_key = pthread_key_create(&key, free) == 0;
}

static char *current_text(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_key);
    return has_key ? pthread_getspecific(key) : NULL;
}

int failure_set(int result, const char *text)
{
    char *old = current_text(), *copy = strdup(text);
    bool is_kept = has_key && pthread_setspecific(key, copy) == 0;

    free(is_kept ? old : copy);
    return result;
}

const char *sdtkit_trace_error(void)
{
    const char *text = current_text();

    return text ? text : "";
}
