// The formats, and how a file's name and contents choose among them.
#pragma once

#include "runtime/formats/line_reader.h"

typedef enum {
    FORMAT_PFA,
    FORMAT_JSON,
    FORMAT_WORDS,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_FEATURES,
    FORMAT_PAUTOMAC,
    FORMAT_ABBADINGO,
    FORMAT_ATT,
    FORMAT_ARPA,
    FORMAT_JFLAP,
    FORMAT_FASTA,
    FORMAT_CONLLU,
    FORMAT_LEXICON,
    FORMAT_XES,
    FORMAT_STAMINA,
    FORMAT_TEXT,
    FORMAT_DOT,
    FORMAT_TIKZ,
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_PDF,
    FORMAT_UNKNOWN
} Format;

// As `format:` takes them, and then NULL.
extern const char *const format_names[FORMAT_UNKNOWN + 1];

static inline bool is_picture_format(Format format) {
    return format >= FORMAT_DOT && format <= FORMAT_PDF;
}

// The last extension before any ".gz", with its dot; empty, at the end of the name, if there is none.
Slice path_extension(const char *path);

// What the extension says, in any case of letters. ".txt" says nothing.
Format format_of_path(const char *path);

// What the contents say; a word list if nothing else fits. It is an error if they fit two formats.
// In linear time.
bool detect_format(Context *context, LineReader *lines, const char *path, Format *format);

// The way out of every error about what a format cannot hold. Returns false.
bool hint_json(Context *context);
