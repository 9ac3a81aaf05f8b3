/* What a session could not watch. Nothing may go missing without one of these. */
#pragma once

#include "findings/findings.h"
#include "record/session/session.h"

void shortfalls_add(const struct session *session, struct findings *findings);
