# One Makefile builds everything; each folder lists its own files in a fragment.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include \
	-DHG_PLUGIN_DIR='"$(plugindir)"' -DHG_CONF_DIR='"$(confdir)"' -DHG_STATE_DIR='"$(statedir)"'
AM_CFLAGS = -std=c11 -pthread -fstack-protector-strong \
	-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wmissing-prototypes -Wstrict-prototypes -Wvla \
	$(WERROR) $(SANITIZERS)
ARFLAGS = cr

# The core sees its own folder and links no storage library.
CORE_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/core $(EVENT_CFLAGS) $(SSL_CFLAGS) $(CURL_CFLAGS) \
	$(NGHTTP2_CFLAGS) $(CARES_CFLAGS) $(IDN_CFLAGS) $(YAML_CFLAGS) $(CJSON_CFLAGS) $(XXHASH_CFLAGS)
CORE_LIBS = core/libcore.a $(EVENT_LIBS) $(CURL_LIBS) $(CARES_LIBS) $(SSL_LIBS) $(CRYPTO_LIBS) \
	$(IDN_LIBS) $(YAML_LIBS) $(CJSON_LIBS) $(HTTP_PARSER_LIBS) $(NGHTTP2_LIBS) $(XXHASH_LIBS) -lm

# A plugin sees the public headers and plugins/, and exports one symbol.
PLUGIN_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/plugins
PLUGIN_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
PLUGIN_LINK_FLAGS = -shared

# Writes a file as a C string.
C_STRING = sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'

pkginclude_HEADERS = \
	include/hookgate/plugin.h \
	include/hookgate/queue.h \
	include/hookgate/retry.h \
	include/hookgate/signer.h

bin_PROGRAMS = hookgate
hookgate_CPPFLAGS = $(CORE_CPPFLAGS)
hookgate_LDADD = $(CORE_LIBS)

noinst_LIBRARIES = core/libcore.a
core_libcore_a_CPPFLAGS = $(CORE_CPPFLAGS)
core_libcore_a_SOURCES =

plugin_PROGRAMS =
check_LIBRARIES =
check_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = build-aux/configure

# A folder of core/ includes only those below it here.
include core/cli/sources.am
include core/kit/sources.am
include core/api/sources.am
include core/web/sources.am
include core/dispatch/sources.am
include core/catalog/sources.am
include core/store/sources.am
include core/net/sources.am
include core/host/sources.am
include core/config/sources.am
include core/base/sources.am

include plugins/signers.am
include plugins/retries.am
include plugins/queues.am
include plugins/skeletons.am
if HAVE_PQ
include plugins/postgres.am
endif

include conf/conf.am
include packaging/packaging.am

UNIT_CPPFLAGS = $(CORE_CPPFLAGS) $(CMOCKA_CFLAGS) -DHG_BUILD_DIR='"$(abs_builddir)"' \
	-DHG_SOURCE_DIR='"$(abs_srcdir)"'
UNIT_LIBS = $(CORE_LIBS) $(CMOCKA_LIBS)
if HAVE_CMOCKA
include tests/unit/config.am
include tests/unit/core.am
include tests/unit/net.am
include tests/unit/queue.am
if HAVE_PQ
include tests/unit/postgres.am
endif
include tests/unit/queue-file.am
endif
include tests/fuzz/fuzz.am
include tests/tests.am
