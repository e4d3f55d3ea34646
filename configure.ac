AC_PREREQ([2.69])
AC_INIT([pfa], [0.1.0])
AC_CONFIG_SRCDIR([runtime/base/number.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects serial-tests -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
: ${AR_FLAGS=cr}
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_PROGS([BISON], [bison], [bison])
AC_CHECK_PROGS([FLEX], [flex], [flex])
AC_OPENMP

# PFA_REQUIRE(header, library, function, Debian package, variable)
# Notes what is missing instead of stopping, so that one run names every package.
AC_DEFUN([PFA_REQUIRE], [
  pfa_found=no
  AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [pfa_found=yes])])
  AS_IF([test $pfa_found = yes], [$5="-l$2 $$5"], [pfa_missing="$pfa_missing $4"])
  AC_SUBST([$5])
])

PFA_REQUIRE([gmp.h], [gmp], [__gmpq_init], [libgmp-dev], [RUNTIME_LIBS])
PFA_REQUIRE([flint/flint.h], [flint], [fmpz_mat_solve], [libflint-dev], [RUNTIME_LIBS])
PFA_REQUIRE([utf8proc.h], [utf8proc], [utf8proc_map], [libutf8proc-dev], [RUNTIME_LIBS])
PFA_REQUIRE([zlib.h], [z], [gzdopen], [zlib1g-dev], [RUNTIME_LIBS])
PFA_REQUIRE([jansson.h], [jansson], [json_loadb], [libjansson-dev], [RUNTIME_LIBS])
PFA_REQUIRE([expat.h], [expat], [XML_ParserCreate], [libexpat1-dev], [RUNTIME_LIBS])
PFA_REQUIRE([csv.h], [csv], [csv_parse], [libcsv-dev], [RUNTIME_LIBS])
PFA_REQUIRE([lapacke.h], [lapacke], [LAPACKE_dgetrf_work], [liblapacke-dev], [LAPACK_LIBS])
PFA_REQUIRE([readline/readline.h], [readline], [rl_bind_key], [libreadline-dev], [READLINE_LIBS])
PFA_REQUIRE([CUnit/Basic.h], [cunit], [CU_basic_run_tests], [libcunit1-dev], [CUNIT_LIBS])

AS_IF([test -n "$pfa_missing"],
  [AC_MSG_ERROR([libraries are missing; on Debian they are in:$pfa_missing])])

# A system may swap OpenBLAS in for the shared LAPACK, and its threaded builds hang under a memory
# limit. So link the reference build statically where it is installed.
AC_MSG_CHECKING([for the static reference LAPACK])
pfa_archive=`$CC -print-file-name=liblapacke.a`
pfa_folder=`dirname "$pfa_archive"`
pfa_static="$pfa_archive $pfa_folder/lapack/liblapack.a $pfa_folder/blas/libblas.a -l:libgfortran.so.5"
pfa_saved_libs=$LIBS
LIBS="$pfa_static -lm"
AC_LINK_IFELSE([AC_LANG_CALL([], [LAPACKE_dgesdd_work])],
  [LAPACK_LIBS=$pfa_static; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
LIBS=$pfa_saved_libs

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
