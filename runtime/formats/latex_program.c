#include "runtime/formats/latex_program.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "runtime/base/unicode.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/program.h"

typedef struct {
    char folder[PATH_MAX / 2], path[PATH_MAX];
} Workplace;

static const char *file_in(Workplace *place, const char *extension) {
    (void)snprintf(place->path, sizeof place->path, "%s/handout.%s", place->folder, extension);
    return place->path;
}

DEFINE_CLEANUP(Workplace, place) {
    static const char *const extensions[] = {"tex", "aux", "log", "pdf"};
    for (size_t i = 0; place->folder[0] && i < COUNT_OF(extensions); i++)
        unlink(file_in(place, extensions[i]));
    rmdir(place->folder);
}

// Latin-1, and the dashes, quotes and dots of General Punctuation.
static bool suits_pdflatex(const char *text) {
    for (size_t left = strlen(text); left > 0;) {
        int32_t character = 0;
        size_t length = unicode_decode(text, left, &character);
        if (character > 0xff && !wcschr(L"–—‘’“”…", character))
            return false;
        text += length;
        left -= length;
    }
    return true;
}

// TeX says what went wrong on its standard output, in a line that starts with "!" unless it is about a font.
static bool fail_with_transcript(Context *context, const char *engine, const Text *transcript) {
    const char *lacking = strstr(text_string(transcript), "Missing character: ");
    const char *line = lacking ? lacking : strstr(text_string(transcript), "\n! ");
    if (line == NULL || context->error.kind != ERROR_INPUT)
        return false;
    context_clear_error(context);
    line += lacking ? 0 : strlen("\n! ");
    fail(context, "%s could not make the PDF: %.*s", engine,
         (int)unicode_valid_length(line, strcspn(line, "\n")), line);
    return hint(context,
                "a .html file needs no LaTeX, and in a .tex file you can choose a font or mend the preamble");
}

static bool append_file(Context *context, const char *path, Text *out) {
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return fail(context, "cannot read %s: %s", path, strerror(errno));
    char bytes[BUFSIZ];
    while (!feof(file) && !ferror(file))
        text_append_bytes(out, bytes, fread(bytes, 1, sizeof bytes, file));
    bool is_whole = !ferror(file);
    (void)fclose(file);
    return is_whole ? text_check(context, out) : fail(context, "cannot read all of %s", path);
}

bool compile_latex(Context *context, const char *document, Text *out) {
    const char *temporary = getenv("TMPDIR");
    bool is_plain = suits_pdflatex(document);
    const char *engine = is_plain ? "pdflatex" : "lualatex";
    SCOPED(Workplace) place = {""};
    SCOPED(Text) transcript = {0};
    if (!check_not_safe(context, "start the program pdflatex"))
        return false;
    (void)snprintf(place.folder, sizeof place.folder, "%s/pfa-XXXXXX",
                   temporary && *temporary == '/' ? temporary : "/tmp");
    if (mkdtemp(place.folder) == NULL)
        return fail(context, "cannot make the folder %s: %s", place.folder, strerror(errno));
    const char *arguments[] = {engine,
                               "-interaction=nonstopmode",
                               "-halt-on-error",
                               "-no-shell-escape",
                               "-output-directory",
                               place.folder,
                               file_in(&place, "tex"),
                               NULL};
    Command command = {arguments, is_plain ? "texlive-pictures" : "texlive-luatex",
                       "a .html file needs no LaTeX"};
    if (!write_whole_file(context, place.path, document, strlen(document)))
        return false;
    return run_command(context, command, slice_of(""), &transcript)
               ? append_file(context, file_in(&place, "pdf"), out)
               : fail_with_transcript(context, engine, &transcript);
}
