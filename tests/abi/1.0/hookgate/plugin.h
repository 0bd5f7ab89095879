/*
 * What every hookgate plugin has in common: the descriptor that it exports, the options that it
 * declares, and the services that the host lends it.
 *
 * A plugin is a shared object named <kind>-<name>.so that exports one function, hg_plugin(). The
 * host calls open() for each instance that it needs, and may hold several at once on different
 * threads, so a plugin keeps no mutable globals. No instance gets two calls at once (queue.h has
 * the one refinement). Neither side frees the other's memory, and unless a comment says otherwise
 * a pointer handed across is good only until the call returns. Text is NUL-terminated UTF-8, times
 * are milliseconds since the Unix epoch, and durations are milliseconds.
 *
 * Within a major version, structures and enumerations only grow at the end, and zero in a new
 * member means "as before". That is why records travel as arrays of pointers.
 */
#ifndef HOOKGATE_PLUGIN_H
#define HOOKGATE_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host loads a plugin of its own major version and of no newer minor version. */
#define HG_ABI_MAJOR 1
#define HG_ABI_MINOR 0

#ifdef __GNUC__
#define HG_EXPORT __attribute__((visibility("default")))
#define HG_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define HG_EXPORT
#define HG_PRINTF(format_at, first_at)
#endif

/* Any bytes, NUL included. */
struct hg_bytes {
    const void *data;
    size_t size;
};

enum hg_option_type {
    HG_OPTION_TEXT = 1, /* in hg_value.text */
    HG_OPTION_PATH,     /* text, made absolute against the file that gave it */
    HG_OPTION_CHOICE,   /* text, one of hg_option.choices; integer is its index */
    HG_OPTION_BOOLEAN,  /* integer, 0 or 1 */
    HG_OPTION_INTEGER,  /* integer */
    HG_OPTION_DURATION, /* integer, in milliseconds: 250ms, 20s, 5m, 2h, 30d */
    HG_OPTION_SIZE,     /* integer, in bytes: 512KiB, 1MiB */
    HG_OPTION_NUMBER,   /* number: 1.5, or 10% for 0.1 */
};

enum hg_option_shape {
    HG_SHAPE_ONE,  /* one value */
    HG_SHAPE_LIST, /* values in hg_value.items */
    HG_SHAPE_MAP,  /* the same, each with a key, in the order written */
};

/* One key that may stand beside `plugin` in the configuration. The host parses and checks it. */
struct hg_option {
    const char *name;
    enum hg_option_type type;
    enum hg_option_shape shape;
    const char *fallback; /* the default, as YAML, or NULL for none */
    const char *help;     /* one sentence */
    bool required;
    bool secret;                /* the value is never printed */
    const char *const *choices; /* NULL-terminated, for HG_OPTION_CHOICE */
    double minimum, maximum;    /* for numeric types, in the value's unit; no bounds if equal */
    const char *example;        /* as YAML, or NULL; the kit uses it for a required option */
};

/* A checked option. `text` is always set for a single value, whatever its type. */
struct hg_value {
    const char *key;
    const char *text;
    int64_t integer;
    double number;
    const struct hg_value *const *items;
    size_t count;
};

enum hg_log_level { HG_LOG_DEBUG, HG_LOG_INFO, HG_LOG_WARNING, HG_LOG_ERROR };

/*
 * The host's services. Each instance gets its own table, which stays valid, with every value read
 * through it, until close() returns. Any thread may use it.
 */
struct hg_host {
    /* A declared option, or NULL if it is neither set nor has a default. */
    const struct hg_value *(*option)(const struct hg_host *host, const char *name);

    /*
     * Says why the current call is about to fail. If `option` is not NULL, the host adds the file
     * and line that gave that option. Users read this text: it must hold no secret.
     */
    void (*fail)(const struct hg_host *host, const char *option, const char *format, ...)
        HG_PRINTF(3, 4);

    void (*log)(const struct hg_host *host, enum hg_log_level level, const char *format, ...)
        HG_PRINTF(3, 4);

    int64_t (*now_ms)(void);
    int64_t (*monotonic_ms)(void);

    /* Fills a buffer with bytes fit for keys. */
    void (*random)(void *buffer, size_t size);
};

enum hg_plugin_kind { HG_PLUGIN_SIGNER = 1, HG_PLUGIN_RETRY, HG_PLUGIN_QUEUE };

struct hg_plugin {
    uint16_t abi_major, abi_minor;
    uint32_t size; /* of this structure */
    enum hg_plugin_kind kind;
    const char *name;
    const char *summary;                    /* one sentence */
    const struct hg_option *const *options; /* NULL-terminated, or NULL for none */

    /* Returns an instance, or calls host->fail() and returns NULL. */
    void *(*open)(const struct hg_host *host);
    void (*close)(void *instance);

    const void *operations; /* the table that signer.h, retry.h or queue.h defines */
    uint32_t operations_size;
};

/* The first three members of a descriptor. */
#define HG_PLUGIN_HEADER HG_ABI_MAJOR, HG_ABI_MINOR, sizeof(struct hg_plugin)

/* The one symbol that a plugin exports. The descriptor must last as long as the plugin is loaded.
 */
HG_EXPORT const struct hg_plugin *hg_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
