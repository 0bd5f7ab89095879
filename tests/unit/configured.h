/* A configuration for one test, loaded through the code and the plugins that the daemon uses. */
#ifndef HG_TESTS_CONFIGURED_H
#define HG_TESTS_CONFIGURED_H

#include "base/clock.h"
#include "host/profile.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SHIPPED(name) HG_SOURCE_DIR "/conf/" name ".yaml"
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whatever was not reached is NULL, and `error` says why. */
struct configured {
    struct hg_settings *settings;
    struct hg_plugins *plugins;
    struct hg_profiles *profiles;
    const struct hg_profile *profile; /* the default one */
    struct hg_error error;
};

/* The last one made. Each replaces the one before, and CONFIGURED_TEST frees the last. */
extern struct configured configured;
int forget_configuration(void **state);
#define CONFIGURED_TEST(test) cmocka_unit_test_teardown(test, forget_configuration)

/* Both lists end with NULL, or are NULL. The first stops at the settings; the second opens the
 * profiles, and loads no queue. */
bool try_settings(const char *const *files, const char *const *assignments);
bool try_profiles(const char *const *files, const char *const *assignments);

/* The default shipped profile, with its "signer" or "retry" written afresh. */
bool try_plugin(const char *key, const char *yaml);

/* Fail the test, and show the error, unless `succeeded`, or unless it failed with those words. */
void assert_works(bool succeeded);
void assert_refused(bool succeeded, const char *words);

#endif
