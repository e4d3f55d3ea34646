AC_PREREQ([2.69])
AC_INIT([pfa], [0.1.0])
AC_CONFIG_SRCDIR([runtime/base/number.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects serial-tests -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_OPENMP

# The tarball has the scanner and the parser ready made.
AC_CHECK_PROGS([BISON], [bison], [false])
AC_CHECK_PROGS([FLEX], [flex], [false])
AS_IF([test "$BISON" = false && test ! -f "$srcdir/lang/syntax/parser.c"], [pfa_missing="$pfa_missing bison"])
AS_IF([test "$FLEX" = false && test ! -f "$srcdir/lang/syntax/lexer.c"], [pfa_missing="$pfa_missing flex"])

# PFA_REQUIRE(header, library, function, Debian package, variable, [list of what is missing])
# Notes what is missing instead of stopping, so that one run names every package.
AC_DEFUN([PFA_REQUIRE], [
  pfa_found=no
  AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [pfa_found=yes], [], [-lm])])
  AS_IF([test $pfa_found = yes], [$5="-l$2 $$5"], [m4_default([$6], [pfa_missing])="$m4_default([$6], [pfa_missing]) $4"])
  AC_SUBST([$5])
])

PFA_REQUIRE([utf8proc.h], [utf8proc], [utf8proc_map], [libutf8proc-dev], [RUNTIME_LIBS])
PFA_REQUIRE([zlib.h], [z], [gzdopen], [zlib1g-dev], [RUNTIME_LIBS])
PFA_REQUIRE([expat.h], [expat], [XML_ParserCreate], [libexpat1-dev], [RUNTIME_LIBS])
PFA_REQUIRE([gsl/gsl_linalg.h], [gsl -lgslcblas], [gsl_linalg_householder_left], [libgsl-dev], [RUNTIME_LIBS])
# Last here is first on the link line, where the loader finds FLINT's thousands of symbols soonest.
PFA_REQUIRE([gmp.h], [gmp], [__gmpq_init], [libgmp-dev], [RUNTIME_LIBS])
PFA_REQUIRE([flint/flint.h], [flint], [fmpz_mat_solve], [libflint-dev], [RUNTIME_LIBS])
PFA_REQUIRE([readline/readline.h], [readline], [rl_check_signals], [libreadline-dev], [READLINE_LIBS])
PFA_REQUIRE([CUnit/Basic.h], [cunit], [CU_basic_run_tests], [libcunit1-dev], [CUNIT_LIBS], [pfa_for_tests])

AS_IF([test -n "$pfa_missing"],
  [AC_MSG_ERROR([packages are missing; on Debian they are:$pfa_missing])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

# PFA_SUGGEST(shell test, Debian package, list of what is missing)
AC_DEFUN([PFA_SUGGEST], [AS_IF([{ $1; } > /dev/null 2>&1], [], [$3="$$3 $2"])])

PFA_SUGGEST([command -v dot], [graphviz], [pfa_for_running])
PFA_SUGGEST([command -v gnuplot], [gnuplot-nox], [pfa_for_running])
PFA_SUGGEST([test -f /usr/share/dict/american-english], [wamerican], [pfa_for_running])
PFA_SUGGEST([command -v python3], [python3], [pfa_for_tests])
AS_IF([test -n "$pfa_for_running"],
  [AC_MSG_NOTICE([pfa builds without these packages, but its pictures and examples use them:$pfa_for_running])])
AS_IF([test -n "$pfa_for_tests"],
  [AC_MSG_NOTICE([make check needs$pfa_for_tests; ./quickstart test installs all that the tests use])])
