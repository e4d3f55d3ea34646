include $(srcdir)/sources.am

AM_CPPFLAGS = -I$(builddir) -I$(srcdir) -D_XOPEN_SOURCE=700 $(LIBRARY_CFLAGS)
# Fused multiplications would give other bits on other processors.
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
    -Wno-missing-field-initializers -Wno-unknown-pragmas $(SIMD_CFLAGS) -pthread

# The program

noinst_LIBRARIES = libruntime.a liblanguage.a
libruntime_a_SOURCES = $(runtime_sources)
liblanguage_a_SOURCES = $(language_sources) $(generated_sources) $(generated_headers)
nodist_liblanguage_a_SOURCES = stdlib/sources.c
runtime_libraries = libruntime.a $(RUNTIME_LIBS) -lm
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
	    $(BISON) -Wall -d -o $@ $(srcdir)/lang/syntax/parser.y && \
	    touch lang/syntax/parser.h

lang/syntax/lexer.h: lang/syntax/lexer.c ;
lang/syntax/lexer.c: $(srcdir)/lang/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) lang/syntax && \
	    $(FLEX) -Cf -o $@ --header-file=lang/syntax/lexer.h $(srcdir)/lang/syntax/lexer.l && \
	    touch lang/syntax/lexer.h

stdlib/sources.c: $(srcdir)/stdlib/embed.sh $(stdlib_scripts) Makefile
	$(AM_V_GEN)$(MKDIR_P) stdlib && \
	    (cd $(srcdir) && $(SHELL) stdlib/embed.sh $(stdlib_scripts)) > $@.new && mv $@.new $@

# Installing. The manual and the examples keep their folders, so that the links between them hold.

man_MANS = docs/pfa.1
dist_doc_DATA = README.md COPYING
dist_pkgdata_DATA = lang/front/pfa_kernel.py
bash_completiondir = $(datadir)/bash-completion/completions
dist_bash_completion_DATA = lang/front/shells/pfa
zsh_completiondir = $(datadir)/zsh/site-functions
dist_zsh_completion_DATA = lang/front/shells/_pfa
CLEANFILES += docs/pfa.1

docs/pfa.1: $(srcdir)/docs/pfa.1.in Makefile
	$(AM_V_GEN)$(MKDIR_P) docs && \
	    sed -e 's|[@]docdir@|$(docdir)|' -e 's|[@]pkgdatadir@|$(pkgdatadir)|' -e 's|[@]VERSION@|$(VERSION)|' \
	    $(srcdir)/docs/pfa.1.in > $@

install-data-local:
	for file in `cd $(srcdir) && find docs examples -type f ! -name 'pfa.1*'`; do \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/`dirname $$file`" && \
	    $(INSTALL_DATA) $(srcdir)/$$file "$(DESTDIR)$(docdir)/$$file" || exit 1; \
	done
	for file in `cd $(srcdir)/lang/front && find editors python/pfa python/pyproject.toml -type f ! -name '*.pyc' ! -name generate.py`; do \
	    $(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/`dirname $$file`" && \
	    $(INSTALL_DATA) $(srcdir)/lang/front/$$file "$(DESTDIR)$(pkgdatadir)/$$file" || exit 1; \
	done
	test -z "$(python_site)" || { $(MKDIR_P) "$(DESTDIR)$(python_site)" && echo "$(pkgdatadir)/python" > "$(DESTDIR)$(python_site)/pfa.pth"; }

# Where the Python on the PATH looks for packages under this prefix; or nothing, if there is none.
python_site = `python3 -c 'import site, sys; own = [p for p in site.getsitepackages() if p.startswith(sys.argv[1] + "/lib")]; \
    print((own or ["%s/lib/python%d.%d/site-packages" % (sys.argv[1], *sys.version_info[:2])])[0])' '$(prefix)' 2> /dev/null`

uninstall-local:
	rm -rf "$(DESTDIR)$(docdir)/docs" "$(DESTDIR)$(docdir)/examples" "$(DESTDIR)$(pkgdatadir)/editors" "$(DESTDIR)$(pkgdatadir)/python"
	test -z "$(python_site)" || rm -f "$(DESTDIR)$(python_site)/pfa.pth"

installcheck-local:
	$(srcdir)/tests/install/installed.sh "$(DESTDIR)$(bindir)" "$(DESTDIR)$(datadir)" "$(DESTDIR)$(mandir)"

# Tests

check_PROGRAMS = tests/unit/run
tests_unit_run_SOURCES = $(unit_test_sources)
tests_unit_run_LDADD = $(runtime_libraries) $(CUNIT_LIBS)
tests_unit_run_DEPENDENCIES = libruntime.a

TESTS = tests/unit/run $(test_programs)
TESTS_ENVIRONMENT = PFA='$(abs_builddir)/pfa' CC='$(CC) $(CPPFLAGS)' PYTHONDONTWRITEBYTECODE=1

include $(srcdir)/tests/fuzz/fuzz.am
include $(srcdir)/tests/limits/limits.am

# The tarball. Whole folders go in, without what a build beside the sources has left in them.

EXTRA_DIST = lang/syntax/lexer.l lang/syntax/parser.y stdlib/embed.sh $(stdlib_scripts) \
    quickstart .ci .clang-format .clang-tidy docs examples tests lang/front/editors lang/front/python lang/front/web

dist-hook:
	chmod -R u+w $(distdir) && cd $(distdir) && rm -f $(man_MANS) $(check_PROGRAMS) $(EXTRA_PROGRAMS) && \
	    find docs tests lang/front \( -name '*.o' -o -name .deps -o -name .dirstamp -o -name __pycache__ \) -prune -exec rm -r {} +

# One file that runs on any Linux for this kind of processor, with nothing installed.
.PHONY: portable
portable:
	$(srcdir)/.ci/install-packages musl-tools
	$(srcdir)/.ci/build-static portable "`uname -m`-linux-musl" musl-gcc
	@echo "The static binary is $(abs_builddir)/portable/pfa"

# `make bench JOBS="forward inner"` runs only those, and JOBS=sequences the comparison with an LSTM.
.PHONY: bench
bench: pfa$(EXEEXT)
	PFA='$(abs_builddir)/pfa' $(srcdir)/tests/bench/bench.sh '$(abs_builddir)/peers' $(JOBS)
