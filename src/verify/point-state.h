/* How far a probe point resolves. */
#pragma once

#include <stdbool.h>

/* From the best to the worst. An alias is as good as the best of its points. */
enum point_state {
    POINT_LIVE,
    POINT_FOREIGN, /* nothing that the set could show, such as a timer or a kernel function */

    POINT_UNKNOWN_MACRO,
    POINT_ALTERNATIVE, /* its path leads to a link that update-alternatives makes */
    POINT_NO_MARK,
    POINT_NO_PROVIDER,

    POINT_NOT_A_BINARY,
    POINT_LINK_LOOP,
    POINT_NO_PATH,
    POINT_VARIABLE, /* its path has an unexpanded variable */
    POINT_NO_ALIAS,
    POINT_ALIAS_LOOP,
};

static inline bool point_is_faulty(enum point_state state)
{
    return state > POINT_FOREIGN;
}

static inline bool point_lacks_binary(enum point_state state)
{
    return state > POINT_NO_PROVIDER;
}
