#include "catalog/headers.h"

#include "api/endpoints.h"

const struct hg_field hg_headers_put_fields[] = {
    {"headers", HG_FIELD_OBJECT, .flags = HG_FIELD_REQUIRED},
    {"sensitive", HG_FIELD_NAMES, .maximum = 64},
    {0},
};

const struct hg_field hg_headers_patch_fields[] = {
    {"headers", .type = HG_FIELD_OBJECT},
    {"deleteHeaders", HG_FIELD_NAMES, .maximum = 64},
    {0},
};

void hg_headers_get(struct hg_api_call *call)
{
    cJSON *document = hg_entry_open(&call->endpoint->entry);
    cJSON *shown = hg_headers_show(document);

    cJSON_Delete(document);
    hg_call_reply(call, 200, shown);
}

static void edit(struct hg_api_call *call, const struct hg_field *fields, cJSON *document)
{
    const struct hg_profile *profile = hg_endpoints_profile(call);

    if (profile &&
        hg_fields_edit(call->view, fields, NULL, call->body, HG_EDIT_CREATE, &call->refusal)) {
        const cJSON *doomed = hg_json_get(call->body, "deleteHeaders");

        for (const cJSON *name = doomed ? doomed->child : NULL; name; name = name->next)
            cJSON_DeleteItemFromObject(hg_json_get(document, "headers"), name->valuestring);
        hg_headers_merge(document, profile->signer, hg_json_get(call->body, "headers"),
                         &call->refusal);
    }
    hg_endpoints_commit(call, hg_endpoints_make(call, document), 204, NULL);
}

/* Those named as `sensitive` are kept, so what GET gave can be put back. */
void hg_headers_put(struct hg_api_call *call)
{
    cJSON *document = hg_fields_begin(&call->endpoint->entry, NULL);
    const cJSON *names = hg_json_get(call->body, "sensitive");
    cJSON *kept = cJSON_CreateObject();

    for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
        cJSON_AddItemToObject(
            kept, name->valuestring,
            cJSON_DetachItemFromObject(hg_json_get(document, "headers"), name->valuestring));
    hg_json_set(document, "headers", kept);
    edit(call, hg_headers_put_fields, document);
}

void hg_headers_patch(struct hg_api_call *call)
{
    edit(call, hg_headers_patch_fields, hg_fields_begin(&call->endpoint->entry, NULL));
}
