#include <sdtkit/marker.h>
#include <sdtkit/tracepoint.h>

SDTKIT_TRACEPOINT(app, bare);
SDTKIT_TRACEPOINT(app, step, (int, number), (const char *, text));
SDTKIT_TRACEPOINT(app, widths, (int8_t, a), (uint8_t, b), (int16_t, c), (uint16_t, d), (int, e),
                  (unsigned, f), (int64_t, g), (uint64_t, h), (void *, i), (float, j), (bool, k),
                  (const char *, l));
