// The interactive loop: read a statement, run it, and go on whatever happened.
#pragma once

#include "lang/front/session.h"

// Standard input must be a terminal. It returns after Ctrl-D, quit or exit.
void run_repl(Session *session);
