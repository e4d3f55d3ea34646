// The lines that `pfa --json` writes. docs/notebooks.md has the protocol.
#pragma once

#include "lang/front/session.h"

typedef struct {
    Session *session;
    int descriptor;
    bool streams;         // Each output goes at once, on a line of its own.
    bool adds_tikz;       // To each picture.
    bool is_broken;       // Nobody reads the replies any more.
    Text outputs;         // Those that wait for the reply, with commas between them.
    double next_progress; // On the steady clock.
} Replier;

// Makes all that the interpreter prints, shows, draws and warns of into outputs.
void replier_attach(Replier *replier);
void replier_detach(Replier *replier);

// These append `"text"` and `,"name":"text"`.
void append_string(Text *out, const char *text);
void append_member(Text *out, const char *name, const char *text);

// Ends a request. `members` each start with a comma. An error in the context is reported, and cleared.
void send_reply(Replier *replier, const Text *members);

// The same for a line that is no reply, but asks the client to call one of its functions.
void send_callback(Replier *replier, const Text *members);
