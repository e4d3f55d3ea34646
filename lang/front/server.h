// `pfa --json`: a request a line on standard input, and its reply on standard output.
#pragma once

#include "lang/front/session.h"

// Answers until the input ends or the code calls exit(). False if the streams failed.
bool serve_json(Session *session);
