// Where the pictures of draw() and plot() go.
#pragma once

#include "lang/value/builtin.h"
#include "runtime/formats/format.h"

// Appends the bytes of a file of that format.
typedef struct {
    bool (*render)(Context *context, const void *data, Format format, Text *out);
    const void *data;
} Picture;

// The file is opened first, so that a wrong path is refused before any work. "-" is the script's output.
bool write_picture(Call *call, Picture picture, Format format, const char *path);

// A picture with no path: in the terminal if that can show one, else in the desktop's viewer, else in a new
// file in the working folder, which a note names.
bool show_picture(Call *call, Picture picture);

// What draw, plot and handout give: nil, or FAILED. In a script under run(), looking at a picture should cost
// nothing, so there one that safe mode refuses is passed over.
Value picture_result(Call *call, bool succeeded);

// A front end that shows pictures itself, such as a notebook, sets this. It then gets each picture that has
// no path, plots included, and returns false after recording an error. NULL turns it off.
typedef bool (*PictureReceiver)(void *data, Context *context, Picture picture);
void set_picture_receiver(PictureReceiver receiver, void *data);
bool has_picture_receiver(void);
