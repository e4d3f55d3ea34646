AC_PREREQ([2.69])
AC_INIT([pfa], [0.2.0])
AC_CONFIG_SRCDIR([runtime/base/number.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects serial-tests -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TYPE([__uint128_t], [], [AC_MSG_ERROR([pfa needs gcc or clang, for a 64-bit processor or WebAssembly])])

# This flag asks only for vector code, and needs no OpenMP library.
pfa_saved=$CFLAGS
CFLAGS="$CFLAGS -Werror -fopenmp-simd"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [AC_SUBST([SIMD_CFLAGS], [-fopenmp-simd])])
CFLAGS=$pfa_saved

# Homebrew keeps its Readline and bison off the paths, since macOS has older things of those names.
AS_IF([test "$cross_compiling" = no && pfa_brew=$(brew --prefix 2> /dev/null)], [
  export PKG_CONFIG_PATH="$PKG_CONFIG_PATH${PKG_CONFIG_PATH:+:}$pfa_brew/opt/readline/lib/pkgconfig:$pfa_brew/opt/expat/lib/pkgconfig:$pfa_brew/opt/zlib/lib/pkgconfig"
  PATH="$pfa_brew/opt/bison/bin:$pfa_brew/opt/flex/bin:$PATH"
  CPPFLAGS="$CPPFLAGS -isystem $pfa_brew/include"
  LDFLAGS="$LDFLAGS -L$pfa_brew/opt/readline/lib -L$pfa_brew/lib"
])

# The tarball has the scanner and the parser ready made.
AC_PATH_PROGS([BISON], [bison], [false])
AC_PATH_PROGS([FLEX], [flex], [false])
AC_MSG_CHECKING([whether bison reads the grammar])
AS_IF([$BISON -o conftest.tab.c "$srcdir/lang/syntax/parser.y" > /dev/null 2>&1], [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no; that takes version 3.6 or later]); BISON=false])
rm -f conftest.tab.*
AS_IF([test "$BISON" = false && test ! -f "$srcdir/lang/syntax/parser.c"], [pfa_missing="$pfa_missing bison"])
AS_IF([test "$FLEX" = false && test ! -f "$srcdir/lang/syntax/lexer.c"], [pfa_missing="$pfa_missing flex"])

AC_ARG_VAR([PKG_CONFIG], [the program that knows the flags of libraries])
AC_ARG_VAR([PKG_CONFIG_PATH], [further folders for it to look in])
AC_CHECK_PROGS([PKG_CONFIG], [pkg-config pkgconf], [false])

# PFA_REQUIRE(name, pkg-config module, usual flags, header, function, variable, [list of what is missing])
# Some systems have no module for a library, so the usual flags are tried too. What is missing is noted under its name
# in .ci/packages, so that one run names every package.
AC_DEFUN([PFA_REQUIRE], [
  AC_MSG_CHECKING([for $1])
  pfa_saved_flags=$CPPFLAGS pfa_saved_libraries=$LIBS pfa_found=no
  pfa_includes=$($PKG_CONFIG --cflags-only-I $2 2> /dev/null | sed 's/^-I/-isystem /; s/ -I/ -isystem /g')
  for pfa_libraries in "$($PKG_CONFIG --libs $2 2> /dev/null)" $3; do
    CPPFLAGS="$pfa_saved_flags $pfa_includes" LIBS="$pfa_libraries $$6 -lm"
    AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <stdio.h>
                                     #include <$4>
                                     void (*volatile function)(void) = (void (*)(void))$5;
                                     int main(void) { return function == NULL; }]])], [pfa_found=yes; break])
  done
  CPPFLAGS=$pfa_saved_flags LIBS=$pfa_saved_libraries
  AC_MSG_RESULT([$pfa_found])
  AS_IF([test $pfa_found = yes], [$6="$pfa_libraries $$6" LIBRARY_CFLAGS="$LIBRARY_CFLAGS $pfa_includes"],
    [m4_default([$7], [pfa_missing])="$m4_default([$7], [pfa_missing]) $1"])
  AC_SUBST([$6])
])
AC_SUBST([LIBRARY_CFLAGS])

PFA_REQUIRE([iconv], [iconv], ["-liconv"], [iconv.h], [iconv_open], [RUNTIME_LIBS])
PFA_REQUIRE([utf8proc], [libutf8proc], ["-lutf8proc"], [utf8proc.h], [utf8proc_map], [RUNTIME_LIBS])
PFA_REQUIRE([zlib], [zlib], ["-lz"], [zlib.h], [gzdopen], [RUNTIME_LIBS])
PFA_REQUIRE([expat], [expat], ["-lexpat"], [expat.h], [XML_ParserCreate], [RUNTIME_LIBS])
PFA_REQUIRE([gsl], [gsl], ["-lgsl -lgslcblas" "-lgsl"], [gsl/gsl_linalg.h], [gsl_linalg_householder_left], [RUNTIME_LIBS])
# Last here is first on the link line, where the loader finds FLINT's thousands of symbols soonest.
PFA_REQUIRE([gmp], [gmp], ["-lgmp"], [gmp.h], [mpq_init], [RUNTIME_LIBS])
PFA_REQUIRE([flint], [flint], ["-lflint"], [flint/fmpq_mat.h], [fmpq_mat_solve], [RUNTIME_LIBS])
PFA_REQUIRE([readline], [readline], ["-lreadline" "-lreadline -ltinfo"], [readline/readline.h], [rl_check_signals], [READLINE_LIBS])
PFA_REQUIRE([cunit], [cunit], ["-lcunit"], [CUnit/Basic.h], [CU_basic_run_tests], [CUNIT_LIBS], [pfa_for_tests])

AC_DEFUN([PFA_NAMES], [$($SHELL "$srcdir/.ci/install-packages" --name $$1)])
AS_IF([test -n "$pfa_missing"], [pfa_names=PFA_NAMES([pfa_missing])
  AC_MSG_ERROR([packages are missing, which ./quickstart would install: $pfa_names])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

# PFA_SUGGEST(shell test, name in .ci/packages, list of what is missing)
AC_DEFUN([PFA_SUGGEST], [AS_IF([{ $1; } > /dev/null 2>&1], [], [$3="$$3 $2"])])

PFA_SUGGEST([command -v dot], [graphviz], [pfa_for_running])
PFA_SUGGEST([command -v gnuplot], [gnuplot], [pfa_for_running])
PFA_SUGGEST([test -f /usr/share/dict/american-english || test -f /usr/share/dict/words], [words], [pfa_for_running])
PFA_SUGGEST([command -v python3], [python], [pfa_for_tests])
AS_IF([test -n "$pfa_for_running"], [pfa_names=PFA_NAMES([pfa_for_running])
  AC_MSG_NOTICE([pfa builds without these packages, but its pictures and examples use them: $pfa_names])])
AS_IF([test -n "$pfa_for_tests"], [pfa_names=PFA_NAMES([pfa_for_tests])
  AC_MSG_NOTICE([make check needs $pfa_names; ./quickstart test installs all that the tests use])])
