/* Does what the agents in traced processes ask for. */
#pragma once

#include "record/session/state.h"

/* Answers every request that is waiting. */
void serve_agents(struct session *session);
