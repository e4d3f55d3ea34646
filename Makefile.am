include $(srcdir)/sources.am

AM_CPPFLAGS = -I$(srcdir) -I$(builddir) -D_GNU_SOURCE
# Fused multiplications would give other bits on other processors.
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
    -Wno-missing-field-initializers -Wno-unknown-pragmas $(OPENMP_CFLAGS)

# The program

noinst_LIBRARIES = libruntime.a liblanguage.a
libruntime_a_SOURCES = $(runtime_sources)
liblanguage_a_SOURCES = $(language_sources) $(generated_sources) $(generated_headers)
nodist_liblanguage_a_SOURCES = stdlib/sources.c
runtime_libraries = libruntime.a $(LAPACK_LIBS) $(RUNTIME_LIBS) -lm
language_libraries = liblanguage.a $(runtime_libraries) $(READLINE_LIBS)

bin_PROGRAMS = pfa
pfa_SOURCES = lang/front/main.c
pfa_LDADD = $(language_libraries)
pfa_DEPENDENCIES = $(noinst_LIBRARIES)

# Generated code. The scanner and the parser go in the tarball, so that it needs no flex or bison.

generated_sources = lang/syntax/lexer.c lang/syntax/parser.c
generated_headers = lang/syntax/lexer.h lang/syntax/parser.h
$(liblanguage_a_OBJECTS) $(pfa_OBJECTS): $(generated_headers)
CLEANFILES = stdlib/sources.c
MAINTAINERCLEANFILES = $(generated_sources) $(generated_headers)

# Each header is written together with its source, and then made the newer of the two.
lang/syntax/parser.h: lang/syntax/parser.c ;
lang/syntax/parser.c: $(srcdir)/lang/syntax/parser.y
	$(AM_V_GEN)$(MKDIR_P) lang/syntax && \
	    $(BISON) -Wall -o $@ --header=lang/syntax/parser.h $(srcdir)/lang/syntax/parser.y && \
	    touch lang/syntax/parser.h

lang/syntax/lexer.h: lang/syntax/lexer.c ;
lang/syntax/lexer.c: $(srcdir)/lang/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) lang/syntax && \
	    $(FLEX) -Cf -o $@ --header-file=lang/syntax/lexer.h $(srcdir)/lang/syntax/lexer.l && \
	    touch lang/syntax/lexer.h

stdlib/sources.c: $(srcdir)/stdlib/embed.sh $(stdlib_scripts) Makefile
	$(AM_V_GEN)$(MKDIR_P) stdlib && \
	    (cd $(srcdir) && $(SHELL) stdlib/embed.sh $(stdlib_scripts)) > $@.new && mv $@.new $@

# Tests

check_PROGRAMS = tests/unit/run
tests_unit_run_SOURCES = $(unit_test_sources)
tests_unit_run_LDADD = $(runtime_libraries) $(CUNIT_LIBS)
tests_unit_run_DEPENDENCIES = libruntime.a

TESTS = tests/unit/run $(test_programs)
TESTS_ENVIRONMENT = PFA='$(abs_builddir)/pfa' PYTHONDONTWRITEBYTECODE=1

EXTRA_DIST = lang/syntax/lexer.l lang/syntax/parser.y stdlib/embed.sh $(stdlib_scripts) \
    lang/front/pfa_kernel.py README.md quickstart .ci docs examples $(test_folders)
test_folders = tests/bench tests/formats tests/front tests/layers tests/peers tests/pictures tests/scripts

include $(srcdir)/tests/fuzz/fuzz.am
include $(srcdir)/tests/limits/limits.am

# `make bench JOBS="forward inner"` runs only those.
.PHONY: bench
bench: pfa$(EXEEXT)
	PFA='$(abs_builddir)/pfa' $(srcdir)/tests/bench/bench.sh '$(abs_builddir)/peers' $(JOBS)
