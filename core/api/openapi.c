/* The OpenAPI document, made from the tables of routes, operations and fields. */
#include "api/call.h"
#include "api/operations.h"
#include "api/schema.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char skeleton[] =
    "{\"openapi\":\"3.1.0\","
    "\"info\":{\"title\":\"hookgate\",\"version\":\"" PACKAGE_VERSION "\"},"
    "\"security\":[{\"token\":[]}],"
    "\"paths\":{},"
    "\"components\":{"
    "\"securitySchemes\":{\"token\":{\"type\":\"http\",\"scheme\":\"bearer\"}},"
    "\"schemas\":{\"Error\":{\"type\":\"object\",\"required\":[\"detail\"],\"properties\":{"
    "\"code\":{\"type\":\"string\"},\"detail\":{\"type\":[\"string\",\"array\"]}}}}}}";

struct writing {
    struct hg_arena *arena;
    cJSON *schemas;
};

static cJSON *object_with(const char *name, cJSON *value)
{
    cJSON *object = cJSON_CreateObject();

    hg_json_set(object, name, value);
    return object;
}

static cJSON *refer(const struct writing *writing, const char *name)
{
    return object_with("$ref", cJSON_CreateString(hg_arena_format(
                                   writing->arena, "#/components/schemas/%s", name)));
}

static cJSON *describe_shape(const struct writing *writing, const struct hg_shape *shape,
                             enum hg_schema_use use)
{
    static const char *const endings[] = {
        [HG_SCHEMA_REQUEST] = "In", [HG_SCHEMA_PATCH] = "Patch", [HG_SCHEMA_REPLY] = "Out"};
    const char *name = hg_arena_format(writing->arena, "%s%s", shape->name, endings[use]);
    cJSON *schema = hg_schema_of_object(shape->fields[0], use);

    for (size_t i = 1; use == HG_SCHEMA_REPLY && i < HG_COUNT(shape->fields); i++)
        hg_schema_extend(schema, shape->fields[i], use);
    hg_json_set(writing->schemas, name, schema);
    return refer(writing, name);
}

static cJSON *describe_reply(const struct writing *writing, const struct hg_operation *operation)
{
    if (!operation->reply)
        return hg_schema_of_object(NULL, HG_SCHEMA_REPLY);

    cJSON *item = describe_shape(writing, operation->reply, HG_SCHEMA_REPLY);
    if (!operation->paged)
        return item;

    cJSON *page = hg_schema_of_object(hg_page_fields, HG_SCHEMA_REPLY);
    hg_json_set(hg_json_get(hg_json_get(page, "properties"), "data"), "items", item);
    return page;
}

/* It takes the schema over. */
static void add_content(cJSON *to, const char *type, cJSON *schema)
{
    hg_json_set(to, "content", object_with(type, object_with("schema", schema)));
}

static cJSON *describe_responses(const struct writing *writing, const struct hg_api_route *route,
                                 const struct hg_operation *operation)
{
    cJSON *responses = cJSON_CreateObject();
    cJSON *failure = object_with("description", cJSON_CreateString("A refusal"));

    for (size_t i = 0; i < HG_COUNT(operation->statuses) && operation->statuses[i]; i++) {
        cJSON *success = object_with("description", cJSON_CreateString("Success"));

        if (route->handle == hg_metrics_get)
            add_content(success, "text/plain", object_with("type", cJSON_CreateString("string")));
        else if (operation->statuses[i] != 204)
            add_content(success, "application/json", describe_reply(writing, operation));
        hg_json_set(responses, hg_arena_format(writing->arena, "%d", operation->statuses[i]),
                    success);
    }
    add_content(failure, "application/json", refer(writing, "Error"));
    hg_json_set(responses, "4XX", cJSON_Duplicate(failure, true));
    hg_json_set(responses, "503", failure);
    return responses;
}

static void add_parameter(cJSON *parameters, const char *place, const struct hg_field *field)
{
    cJSON *parameter = object_with("name", cJSON_CreateString(field->name));

    hg_json_set_text(parameter, "in", place);
    hg_json_set(parameter, "required", cJSON_CreateBool(strcmp(place, "path") == 0));
    hg_json_set(parameter, "schema", hg_schema_of_field(field, HG_SCHEMA_REQUEST));
    cJSON_AddItemToArray(parameters, parameter);
}

static void add_query(cJSON *parameters, const struct hg_field *fields)
{
    for (; fields && fields->name; fields++)
        add_parameter(parameters, "query", fields);
}

static cJSON *describe_parameters(const struct writing *writing, const struct hg_api_route *route,
                                  const struct hg_operation *operation)
{
    cJSON *parameters = cJSON_CreateArray();

    for (const char *at = route->path; (at = strchr(at, '{')); at++)
        add_parameter(
            parameters, "path",
            &(struct hg_field){hg_arena_copy(writing->arena, at + 1, strcspn(at + 1, "}")),
                               .type = HG_FIELD_NAME});
    add_query(parameters, operation->paged ? hg_page_parameters : NULL);
    for (size_t i = 0; i < HG_COUNT(operation->query); i++)
        add_query(parameters, operation->query[i]);
    if (strcmp(route->method, "POST") == 0)
        add_parameter(parameters, "header",
                      &(struct hg_field){"Idempotency-Key", .type = HG_FIELD_TEXT});
    return parameters;
}

/* In lower case, with one dash for each run of other characters. */
static const char *plain(struct hg_arena *arena, const char *text)
{
    char *out = hg_arena_text(arena, text);
    char *to = out;

    for (; *text; text++)
        if (isalnum((unsigned char)*text))
            *to++ = (char)tolower((unsigned char)*text);
        else if (isalnum((unsigned char)text[1]))
            *to++ = '-';
    *to = '\0';
    return out;
}

static cJSON *describe_route(const struct writing *writing, const struct hg_api_route *route)
{
    static const struct hg_operation undescribed = {0};
    const struct hg_operation *found = hg_operation_find(route->handle);
    const struct hg_operation *operation = found ? found : &undescribed;
    bool patches = strcmp(route->method, "PATCH") == 0;
    cJSON *described = cJSON_CreateObject();

    hg_json_set_text(
        described, "operationId",
        plain(writing->arena, hg_arena_format(writing->arena, "%s%s", route->method, route->path)));
    hg_json_set_text(described, "summary", found ? found->summary : "");
    if (route->flags & HG_ROUTE_PUBLIC)
        cJSON_AddArrayToObject(described, "security");
    else
        hg_json_set_text(described, "description",
                         route->flags & HG_MAY_ANYTHING ? "An application's token may call it."
                                                        : "It needs the operator's token.");
    hg_json_set(described, "parameters", describe_parameters(writing, route, operation));
    if (operation->body) {
        cJSON *body = object_with("required", cJSON_CreateTrue());

        add_content(body, "application/json",
                    describe_shape(writing, operation->body,
                                   patches ? HG_SCHEMA_PATCH : HG_SCHEMA_REQUEST));
        hg_json_set(described, "requestBody", body);
    }
    hg_json_set(described, "responses", describe_responses(writing, route, operation));
    return described;
}

static cJSON *describe_all(struct hg_arena *arena)
{
    cJSON *document = hg_must(cJSON_Parse(skeleton));
    cJSON *paths = hg_json_get(document, "paths");
    struct writing writing = {arena, hg_json_get(hg_json_get(document, "components"), "schemas")};
    const struct hg_api_route *route;

    for (size_t i = 0; (route = hg_routes_at(i)); i++) {
        const char *path = hg_text_after(route->path, HG_AT_ROOT);

        if (!path)
            path = hg_arena_format(arena, HG_API_PREFIX "%s", route->path);
        if (!hg_json_get(paths, path))
            cJSON_AddObjectToObject(paths, path);
        hg_json_set(hg_json_get(paths, path), plain(arena, route->method),
                    describe_route(&writing, route));
    }
    return document;
}

/* Anyone may ask, so it is made only once. */
void hg_openapi_get(struct hg_api_call *call)
{
    static struct hg_arena lasting;
    static struct hg_bytes text;

    if (!text.data) {
        cJSON *document = describe_all(&call->arena);

        text = hg_json_print(&lasting, document);
        cJSON_Delete(document);
    }
    hg_call_reply_as(call, &(struct hg_reply){200, "application/json", .body = text});
}
