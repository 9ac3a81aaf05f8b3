/* What a session could not watch. Nothing may go missing without one of these. */
#pragma once

#include "record/session.h"
#include "verify/findings.h"

void shortfalls_add(const struct session *session, struct findings *findings);
