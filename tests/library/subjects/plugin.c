#include "app.h"

void plugin_fire(int number);

void plugin_fire(int number)
{
    sdtkit_tracepoint(app, step, number, "plugin");
    sdtkit_mark(plugin, fired, "%d", number);
}
