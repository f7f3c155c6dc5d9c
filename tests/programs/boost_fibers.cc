/* Boost.Context switches stacks in assembly. Its fibers move between threads here, and those that
 * are left at the end are unwound by an exception. */
#include "program.h"
#include <boost/context/fiber.hpp>
#include <thread>
#include <vector>

using boost::context::fiber;

volatile int sink;

NI void produce()
{
    sink++;
}
NI void consume()
{
    sink++;
}
NI void released()
{
    sink++;
}

NI void yield(fiber &caller)
{
    caller = std::move(caller).resume();
    sink++;
}

NI fiber body(fiber &&caller)
{
    try {
        for (;;) {
            produce();
            yield(caller);
        }
    } catch (...) {
        released();
        throw;
    }
}

NI void resume_all(std::vector<fiber> *fibers)
{
    for (fiber &each : *fibers) {
        each = std::move(each).resume();
        consume();
    }
    sink++;
}

NI void went_on()
{
    sink++;
}

int main()
{
    std::vector<fiber> fibers(2000);
    for (fiber &each : fibers)
        each = fiber(body);
    for (int i = 0; i < 3; i++)
        std::thread(resume_all, &fibers).join();
    fibers.clear();
    went_on();
    return 0;
}
