#include "config/schema.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/header.h"
#include "base/memory.h"
#include "base/scanner.h"
#include "base/text.h"
#include "config/settings.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *check_listen(const struct hg_value *value)
{
    struct hg_socket_address address;

    if (!hg_socket_address_parse(value->text, &address))
        return "is not an IP address and a port, such as 127.0.0.1:8071 or \"[::1]:8071\"";
    return NULL;
}

static const char *check_resolver(const struct hg_value *value)
{
    struct hg_socket_address address;

    if (!hg_socket_address_parse(value->text, &address) ||
        strtol(strrchr(value->text, ':') + 1, NULL, 10) == 0)
        return "is not an IP address and a port, such as 192.0.2.1:53 or \"[2001:db8::1]:53\"";
    return NULL;
}

static const char *check_network(const struct hg_value *value)
{
    struct hg_network network;

    if (!hg_network_parse(value->text, &network))
        return "is not a network such as 10.0.0.0/8 or fd00::/8, with no bit set past its prefix";
    return NULL;
}

static const char *check_token(const struct hg_value *value)
{
    for (const char *at = value->text; *at; at++)
        if (!isgraph((unsigned char)*at))
            return "holds a space, a line ending or another character that is not visible ASCII";
    return *value->text ? NULL : "is empty";
}

static const char *check_encryption_key(const struct hg_value *value)
{
    return strlen(value->text) < 32 ? "is shorter than 32 characters" : NULL;
}

static const char *check_public_url(const struct hg_value *value)
{
    const char *host = hg_text_after(value->text, "https://");

    if (!host)
        host = hg_text_after(value->text, "http://");
    if (!host || !*host || *host == '/' || strpbrk(host, "?#"))
        return "is not a URL such as https://webhooks.example.com, with no query or fragment";
    return check_token(value);
}

static const char *check_example(const struct hg_value *value)
{
    struct hg_scan_fault fault;
    cJSON *json =
        hg_scan((struct hg_bytes){value->text, strlen(value->text)}, HG_NO_PAYLOAD, &fault);
    bool is_object = json && value->text[0] == '{';

    cJSON_Delete(json);
    free(fault.path);
    return is_object ? NULL : "is not a JSON object in quotes, such as '{\"amount\": 10.50}'";
}

static const char *check_file(const struct hg_value *value)
{
    struct stat status;

    if (stat(value->text, &status) != 0 || access(value->text, R_OK) != 0)
        return errno == ENOENT ? "does not exist (a relative path starts at the file that gives it)"
                               : "cannot be read by this user";
    return S_ISDIR(status.st_mode) ? "is a folder, not a file" : NULL;
}

static const char *check_header_value(const struct hg_value *value)
{
    return hg_header_check_value(value->text);
}

static const char *check_header(const struct hg_value *value)
{
    const char *fault = hg_header_check_name(value->key);

    return fault ? fault : check_header_value(value);
}

static const char *const log_levels[] = {"debug", "info", "warning", "error", NULL};
static const char *const log_formats[] = {"text", "json", NULL};
static const char *const envelope_fields[] = {"id", "type", "timestamp", "data", NULL};

#define TOP(member) .offset = offsetof(struct hg_settings, member)
#define PROFILE(member) .offset = offsetof(struct hg_profile_settings, member)
#define EVENT_TYPE(member) .offset = offsetof(struct hg_event_type_settings, member)
#define ONE(key, kind) .option.name = (key), .option.type = HG_OPTION_##kind
#define LIST(key, kind) ONE(key, kind), .option.shape = HG_SHAPE_LIST
#define MAP(key, kind) ONE(key, kind), .option.shape = HG_SHAPE_MAP
#define SECTION(key) .option.name = (key), REQUIRED
#define DEFAULT(yaml) .option.fallback = (yaml)
#define RANGE(from, to) .option.minimum = (double)(from), .option.maximum = (double)(to)
#define AMONG(words) .option.choices = (words)
#define REQUIRED .option.required = true
#define SECRET .option.secret = true

static const struct hg_setting top[] = {
    {ONE("api.listen", TEXT), TOP(api.listen), DEFAULT("127.0.0.1:8071"), .check = check_listen},
    {ONE("api.token", TEXT), TOP(api.token), REQUIRED, SECRET, .check = check_token},
    {ONE("api.tls.cert", PATH), TOP(api.tls_cert), .check = check_file},
    {ONE("api.tls.key", PATH), TOP(api.tls_key), .check = check_file},
    {ONE("api.public_url", TEXT), TOP(api.public_url), .check = check_public_url},
    {ONE("api.max_payload", SIZE), TOP(api.max_payload), DEFAULT("1MiB"), RANGE(2, 16 << 20)},
    {LIST("egress.allow_networks", TEXT), TOP(egress.allow_networks), .check = check_network},
    {ONE("egress.allow_http", BOOLEAN), TOP(egress.allow_http)},
    {ONE("egress.ca_file", PATH), TOP(egress.ca_file), .check = check_file},
    {ONE("egress.proxy", TEXT), TOP(egress.proxy), SECRET},
    {ONE("egress.hosts_file", PATH), TOP(egress.hosts_file), .check = check_file},
    {LIST("egress.resolvers", TEXT), TOP(egress.resolvers), .check = check_resolver},
    {ONE("egress.connection_age", DURATION), TOP(egress.connection_age_ms), DEFAULT("2m"),
     RANGE(1, HG_DAY)},
    {SECTION("queue"), TOP(queue.node)},
    {LIST("encryption_key", TEXT), TOP(encryption_keys), SECRET, .check = check_encryption_key},
    {LIST("plugin_dirs", PATH), TOP(plugin_dirs)},
    {ONE("log.level", CHOICE), TOP(log_level), DEFAULT("info"), AMONG(log_levels)},
    {ONE("log.format", CHOICE), TOP(log_format), DEFAULT("text"), AMONG(log_formats)},
    {.option.name = "event_types", TOP(event_types_node)},
    {SECTION("profiles"), TOP(profiles_node)},
    {ONE("default_profile", TEXT), TOP(default_profile_name)},
};

static const struct hg_setting profile[] = {
    {SECTION("signer"), PROFILE(signer.node)},
    {SECTION("retry"), PROFILE(retry.node)},
    {ONE("timeout", DURATION), PROFILE(timeout_ms), DEFAULT("30s"), RANGE(1, 10 * HG_MINUTE)},
    {LIST("envelope", CHOICE), PROFILE(envelope), AMONG(envelope_fields)},
    {ONE("user_agent", TEXT), PROFILE(user_agent), DEFAULT("hookgate/" PACKAGE_VERSION),
     .check = check_header_value},
    {MAP("headers", TEXT), PROFILE(headers), DEFAULT("{}"), SECRET, .check = check_header},
    {ONE("concurrency", INTEGER), PROFILE(concurrency), DEFAULT("32"), RANGE(1, 1024)},
    {ONE("breaker", BOOLEAN), PROFILE(breaker), DEFAULT("false")},
    {ONE("breaker_wait", DURATION), PROFILE(breaker_wait_ms), DEFAULT("5s"), RANGE(1, HG_HOUR)},
    {ONE("disable_after", DURATION), PROFILE(disable_after_ms), DEFAULT("forever"),
     RANGE(1, INT64_MAX)},
    {ONE("retention.payload", DURATION), PROFILE(payload_retention_ms), DEFAULT("90d"),
     RANGE(1, INT64_MAX)},
    {ONE("retention.history", DURATION), PROFILE(history_retention_ms), DEFAULT("forever"),
     RANGE(1, INT64_MAX)},
};

static const struct hg_setting event_type[] = {
    {ONE("description", TEXT), EVENT_TYPE(description), DEFAULT("\"\"")},
    {ONE("example", TEXT), EVENT_TYPE(example), .check = check_example},
};

const struct hg_schema hg_event_type_schema = {event_type, HG_COUNT(event_type)};
const struct hg_schema hg_top_schema = {top, HG_COUNT(top)};
const struct hg_schema hg_profile_schema = {profile, HG_COUNT(profile)};
