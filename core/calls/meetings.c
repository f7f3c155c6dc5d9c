#include "core/calls/meetings.h"

#include "core/calls/routes.h"

void (*meetings_listener)(enum meeting what, UWord key);

void meetings_listen(void (*listener)(enum meeting what, UWord key))
{
    meetings_listener = listener;
    routes_reassign_roles();
}
