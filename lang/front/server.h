// `pfa --json`: a request a line in, and a reply a line out. docs/notebooks.md has the protocol.
#pragma once

#include <stdio.h>

#include "lang/front/reply.h"
#include "lang/front/typed_values.h"

typedef struct {
    Replier replier;
    Interpreter *interpreter;
    Context *context;
    FILE *input;        // NULL where the requests are handed over one by one, so that nothing can call back.
    size_t evaluations; // To tell them apart in errors.
    int depth;          // How many requests are under way.
    Handles handles;
    Value functions; // A map from their code, so that each is parsed once.
} Server;

// The server must stay where it is.
void server_start(Server *server, Session *session, FILE *input, int output);
void server_answer(Server *server, const Text *line);

// On standard input and output, until the input ends or the code calls exit().
bool serve_json(Session *session);
