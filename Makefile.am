include $(srcdir)/sources.am

AM_CPPFLAGS = -I$(srcdir) -I$(builddir) -D_GNU_SOURCE
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
    -Wno-missing-field-initializers -Wno-unknown-pragmas $(OPENMP_CFLAGS)
runtime_libraries = libruntime.a $(LAPACK_LIBS) $(RUNTIME_LIBS) -lm

noinst_LIBRARIES = libruntime.a
libruntime_a_SOURCES = $(runtime_sources)

bin_PROGRAMS = pfa
pfa_SOURCES = $(language_sources)
nodist_pfa_SOURCES = $(generated_sources)
pfa_LDADD = $(runtime_libraries) $(READLINE_LIBS)
pfa_DEPENDENCIES = libruntime.a

generated_sources = lang/syntax/lexer.c lang/syntax/parser.c stdlib/sources.c
generated_headers = lang/syntax/lexer.h lang/syntax/parser.h
$(pfa_OBJECTS): $(generated_headers)
CLEANFILES = $(generated_sources) $(generated_headers)

lang/syntax/parser.c: $(srcdir)/lang/syntax/parser.y
	$(AM_V_GEN)$(MKDIR_P) lang/syntax && \
	    $(BISON) -Wall -o $@ --header=lang/syntax/parser.h $(srcdir)/lang/syntax/parser.y
lang/syntax/parser.h: lang/syntax/parser.c
	@touch $@

lang/syntax/lexer.c: $(srcdir)/lang/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) lang/syntax && \
	    $(FLEX) -Cf -o $@ --header-file=lang/syntax/lexer.h $(srcdir)/lang/syntax/lexer.l
lang/syntax/lexer.h: lang/syntax/lexer.c
	@touch $@

stdlib/sources.c: $(srcdir)/stdlib/embed.sh $(stdlib_scripts) Makefile
	$(AM_V_GEN)$(MKDIR_P) stdlib && \
	    (cd $(srcdir) && $(SHELL) stdlib/embed.sh $(stdlib_scripts)) > $@.new && mv $@.new $@

check_PROGRAMS = tests/unit/run
tests_unit_run_SOURCES = $(unit_test_sources)
tests_unit_run_LDADD = $(runtime_libraries) $(CUNIT_LIBS)
tests_unit_run_DEPENDENCIES = libruntime.a

TESTS = tests/unit/run $(test_programs)
TESTS_ENVIRONMENT = PFA='$(abs_builddir)/pfa' PYTHONDONTWRITEBYTECODE=1

EXTRA_DIST = lang/syntax/lexer.l lang/syntax/parser.y stdlib/embed.sh $(stdlib_scripts) \
    lang/front/pfa_kernel.py README.md quickstart .ci docs examples $(test_folders)
test_folders = tests/bench tests/formats tests/front tests/layers tests/peers tests/pictures tests/scripts

# `make bench JOBS="forward inner"` runs only those.
.PHONY: bench
bench: pfa$(EXEEXT)
	PFA='$(abs_builddir)/pfa' $(srcdir)/tests/bench/bench.sh '$(abs_builddir)/peers' $(JOBS)
