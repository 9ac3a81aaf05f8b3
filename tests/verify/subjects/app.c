/* Macros on the command line break it in the ways that real programs break. */
#include "probes.h"

#ifndef START_ARGUMENTS
#define START_ARGUMENTS argc
#endif
#ifndef STEP_ARGUMENTS
#define STEP_ARGUMENTS (long)argc, argv[0]
#endif

#define FIRE(probe, ...) probe(__VA_ARGS__)

int main(int argc, char **argv)
{
    FIRE(APP_START, START_ARGUMENTS);
    if (APP_STEP_ENABLED())
        FIRE(APP_STEP, STEP_ARGUMENTS);
#ifndef WITHOUT_DONE
    APP_DONE();
#endif
    return 0;
}
