// The REPL's history: a file with a statement a line, in which newlines and backslashes are escaped. Each
// entry is appended under a lock as it is made, so two REPLs at once keep both their histories.
//
// The file is $PFA_HISTORY, or else ~/.pfa_history. One that cannot be read or written is done without.
#pragma once

#include "runtime/base/context.h"

// Gives Readline the latest entries. In safe mode neither of these writes.
void history_load(const Context *context);
void history_record(const Context *context, const char *statement);
