#include "plugin.h"

__attribute__((constructor)) static void loaded(void)
{
    PLUGIN_LOADED();
}

void plugin_call(int value)
{
    if (PLUGIN_CALLED_ENABLED())
        PLUGIN_CALLED(value);
}
