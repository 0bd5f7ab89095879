AC_PREREQ([2.69])
AC_INIT([hookgate], [0.1.0])
AC_CONFIG_SRCDIR([include/hookgate/plugin.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# ./configure is a tracked file, so the rebuild rules must write the real script elsewhere.
AUTOCONF='sh configure --write-script'

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

# Everything that is missing is named at once, at the end.
missing=
packages=
AC_DEFUN([HG_MISSING], [missing="$missing
  $1 (Debian package: $2)"; packages="$packages $2"])
AC_DEFUN([HG_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [HG_MISSING([$2], [$3])])])

HG_LIBRARY([EVENT], [libevent_core >= 2.1], [libevent-dev])
HG_LIBRARY([SSL], [libssl >= 3.0], [libssl-dev])
HG_LIBRARY([CRYPTO], [libcrypto >= 3.0], [libssl-dev])
HG_LIBRARY([CURL], [libcurl >= 7.81], [libcurl4-openssl-dev])
HG_LIBRARY([NGHTTP2], [libnghttp2 >= 1.43], [libnghttp2-dev])
HG_LIBRARY([CARES], [libcares >= 1.16], [libc-ares-dev])
HG_LIBRARY([IDN], [libidn2], [libidn2-dev])
HG_LIBRARY([YAML], [yaml-0.1], [libyaml-dev])
HG_LIBRARY([CJSON], [libcjson >= 1.7.13], [libcjson-dev])
HG_LIBRARY([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
HG_LIBRARY([SQLITE], [sqlite3 >= 3.37], [libsqlite3-dev])
AC_CHECK_LIB([http_parser], [http_parser_execute], [AC_SUBST([HTTP_PARSER_LIBS], [-lhttp_parser])],
             [HG_MISSING([http-parser], [libhttp-parser-dev])])
AC_CHECK_HEADER([uthash.h], [], [HG_MISSING([uthash], [uthash-dev])])
AC_SEARCH_LIBS([dlopen], [dl])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([these are missing:$missing

On Debian or Ubuntu: sudo apt install$packages])])

PKG_CHECK_MODULES([PQ], [libpq >= 14], [have_pq=yes], [have_pq=no])
AM_CONDITIONAL([HAVE_PQ], [test "$have_pq" = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers],
              [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
                              [build with sanitizers (default list: address,undefined)])])
AS_CASE(["$enable_sanitizers"], [yes], [enable_sanitizers=address,undefined], [no],
        [enable_sanitizers=])
AS_IF([test -n "$enable_sanitizers"],
      [AC_SUBST([SANITIZERS],
                ["-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])])

AC_SUBST([plugindir], ['${libdir}/hookgate'])
AC_SUBST([confdir], ['${sysconfdir}/hookgate'])
AC_SUBST([statedir], ['${localstatedir}/lib/hookgate'])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
