// Sites in inline functions and templates, in two copies of this file; and a probe that throws.
#include <string>

#include "app.h"
#include "check.h"

namespace shop
{
enum class colour : short {
    red = -2
};
SDTKIT_TRACEPOINT(shop, paint, (colour, shade));

template <class T> __attribute__((noinline)) void generic(T value)
{
    std::string before = "before";
    sdtkit_tracepoint(app, step, value, before.c_str());
    std::string after = std::to_string(value);
    sdtkit_mark(shop, generic, "%s %d", (after + ", in a temporary on the heap").c_str(),
                [] { return 7; }());
}

inline void shared()
{
    [] { sdtkit_tracepoint(shop, paint, colour::red); }();
    generic(1);
}
} // namespace shop

void second();

#ifdef SECOND
void second()
{
    shop::shared();
    shop::generic(2L);
}
#else
int main()
{
    auto thrower = [](void *) { throw 1; };
    bool was_thrown = false;

    CHECK(sdtkit_trace_start("trace", "*", SDTKIT_TRACE_REPLACE) == 0);
    shop::shared();
    second();
    CHECK(sdtkit_connect(app, bare, thrower, nullptr) == 0);
    try {
        sdtkit_tracepoint(app, bare);
    } catch (int) {
        was_thrown = true;
    }
    CHECK(was_thrown && sdtkit_synchronize() == 0);
}
#endif
