/* Records, the catalogue's version, and keys. */
#include "kit/rules.h"

/* Returns the version after it. */
static int64_t write_record(struct hg_trial *trial, const char *name, const char *document)
{
    struct hg_group *group = hg_draft_group(trial);
    hg_draft_record(trial, group, name, document);
    hg_trial_store(trial, group);
    return trial->call.catalog_version;
}

static void reads_changed_records(struct hg_trial *trial)
{
    int64_t first = write_record(trial, "a", "1");
    int64_t second = write_record(trial, "b", "2");
    HG_EXPECT(trial, 0 < first && first < second, "the version did not grow with each record");
    HG_CALL(trial, writer, read_records, 0);
    hg_expect_set(trial, "reading all records", "a b");
    HG_CALL(trial, writer, read_records, first);
    hg_expect_set(trial, "reading the records after the first", "b");
    HG_CALL(trial, writer, read_records, second);
    hg_expect_set(trial, "reading the records after the last", "");

    struct hg_group *group = hg_draft_group(trial);
    hg_draft_record(trial, group, "a", NULL);
    struct hg_record *binary = hg_draft_record(trial, group, "b", "");
    binary->document = HG_TEXT_BYTES("\0\xff\n");
    struct hg_record *empty = hg_draft_record(trial, group, "c", "");
    hg_trial_store(trial, group);
    HG_CALL(trial, writer, read_records, second);
    hg_expect_set(trial, "reading a deletion and two writes", "-a b c");
    hg_expect_row(trial, 1, (struct hg_row){.record = binary});
    hg_expect_row(trial, 2, (struct hg_row){.record = empty});
}

static void reports_the_version(struct hg_trial *trial)
{
    int64_t version = write_record(trial, "a", "1");
    struct hg_publish sent = hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    hg_expect_number(trial, "the version after a publish", trial->call.catalog_version, version);
    struct hg_fetch fetch = {.lane = sent.job->lane, .max_jobs = 1, .max_bytes = 1};
    HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, 1);
    hg_expect_number(trial, "the version after fetch()", trial->call.catalog_version, version);
    fetch.lane = hg_draft_lane(trial, "idle");
    HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, 1);
    hg_expect_number(trial, "the version after an idle fetch()", trial->call.catalog_version,
                     version);
    HG_CALL(trial, writer, read_records, version);
    hg_expect_number(trial, "the version after read_records()", trial->call.catalog_version,
                     version);
}

static void refuses_stale_groups(struct hg_trial *trial)
{
    int64_t seen = write_record(trial, "a", "1");
    hg_trial_use_application(trial, "y");
    write_record(trial, "a", "1");
    hg_trial_use_application(trial, "x");
    struct hg_group *group = hg_draft_publish(trial, "a", HG_TRIAL_NOW).group;
    group->catalog_version = seen;
    hg_expect_commit(trial, "a group after a change in another scope", group, HG_GROUP_STORED);

    struct hg_group *change = hg_draft_group(trial);
    change->catalog_version = seen;
    hg_draft_record(trial, change, "a", NULL);
    group = hg_draft_publish(trial, "a", HG_TRIAL_NOW).group;
    group->catalog_version = seen;
    HG_COMMIT(trial, change, group);
    hg_expect_status(trial, "a change made from the newest version", change, HG_GROUP_STORED);
    hg_expect_status(trial, "a group behind a deletion in its commit", group, HG_GROUP_STALE);
    hg_expect_commit(trial, "a group after a deletion", group, HG_GROUP_STALE);
    group->catalog_version = trial->call.catalog_version;
    hg_expect_commit(trial, "a group that has caught up", group, HG_GROUP_STORED);

    seen = trial->call.catalog_version;
    hg_trial_use_application(trial, "y");
    change = hg_draft_group(trial);
    hg_draft_record(trial, change, "b", "2")->scope = group->scope;
    hg_trial_store(trial, change);
    hg_trial_use_application(trial, "x");
    group = hg_draft_group(trial);
    group->catalog_version = seen;
    hg_expect_commit(trial, "a group whose scope another group changed", group, HG_GROUP_STALE);
}

static void claims_keys(struct hg_trial *trial)
{
    struct hg_group *first = hg_draft_group(trial), *second = hg_draft_group(trial);
    struct hg_key *a = hg_draft_key(trial, first, NULL), *b = hg_draft_key(trial, first, NULL);
    b->value = HG_TEXT_BYTES("\0\xff");
    hg_trial_store(trial, first);

    hg_draft_key(trial, second, NULL);
    hg_draft_key(trial, second, b)->expires_ms = HG_NEVER;
    hg_draft_key(trial, second, a);
    trial->call.now_ms = a->expires_ms - 1;
    hg_expect_commit(trial, "a claim on taken keys", second, HG_GROUP_CONFLICT);
    hg_expect_rows(trial, "the conflict", "k2");
    hg_expect_row(trial, 0, (struct hg_row){.key = b});

    trial->call.now_ms = a->expires_ms + 1;
    hg_expect_commit(trial, "a claim on expired keys", second, HG_GROUP_STORED);
    HG_CALL(trial, reader, read_keys, &b->hash, 1);
    hg_expect_row(trial, 0, (struct hg_row){.key = second->keys[1]});
}

static void replaces_and_releases_keys(struct hg_trial *trial)
{
    struct hg_group *claim = hg_draft_group(trial), *change = hg_draft_group(trial);
    struct hg_key *a = hg_draft_key(trial, claim, NULL), *b = hg_draft_key(trial, claim, NULL);
    hg_trial_store(trial, claim);
    hg_draft_key(trial, change, a)->action = HG_KEY_RELEASE;
    struct hg_key *replaced = hg_draft_key(trial, change, b);
    struct hg_key *added = hg_draft_key(trial, change, NULL);
    replaced->action = added->action = HG_KEY_REPLACE;
    added->value = (struct hg_bytes){0};
    hg_draft_key(trial, change, NULL)->action = HG_KEY_RELEASE;
    hg_trial_store(trial, change);

    const struct hg_id hashes[] = {added->hash, a->hash, b->hash};
    HG_CALL(trial, reader, read_keys, hashes, HG_COUNT(hashes));
    hg_expect_set(trial, "read_keys()", "k2 k3");
    hg_expect_row(trial, 0, (struct hg_row){.index = 2, .key = replaced});
    hg_expect_row(trial, 1, (struct hg_row){.index = 0, .key = added});

    struct hg_group *release = hg_draft_group(trial), *again = hg_draft_group(trial);
    hg_draft_key(trial, release, b)->action = HG_KEY_RELEASE;
    hg_draft_key(trial, again, b);
    HG_COMMIT(trial, release, again);
    hg_expect_status(trial, "a claim behind a release", again, HG_GROUP_STORED);

    trial->call.now_ms = added->expires_ms + 1;
    HG_CALL(trial, reader, read_keys, hashes, HG_COUNT(hashes));
    hg_expect_rows(trial, "reading expired keys", "");
}

static void pages_keys(struct hg_trial *trial)
{
    enum { KEYS = 250, PAGE = 100 };
    struct hg_group *group = hg_draft_group(trial);
    for (size_t i = 0; i < KEYS; i++)
        hg_draft_key(trial, group, NULL);
    hg_draft_key(trial, group, NULL)->expires_ms = HG_TRIAL_NOW - 1;
    hg_trial_store(trial, group);

    int64_t found = 0;
    struct hg_id last;
    const struct hg_id *after = NULL;
    do {
        HG_CALL(trial, reader, page_keys, after, PAGE);
        HG_EXPECT(trial, !trial->unsorted, "page_keys() is not in order of hash");
        HG_EXPECT(trial, trial->emitted <= PAGE, "page_keys() passed its limit");
        found += (int64_t)trial->row_count;
        last = trial->last_hash;
        after = &last;
    } while (trial->emitted == PAGE && found <= KEYS);
    hg_expect_number(trial, "the number of unexpired keys", found, KEYS);
}

const struct hg_rule hg_catalog_rules[] = {
    {"read_records() gives what changed after a version", reads_changed_records, 0},
    {"commit(), fetch() and read_records() report the version", reports_the_version, 0},
    {"a group is stale once a record in its scope has changed", refuses_stale_groups, 0},
    {"a claim conflicts until the key expires, and emits the first taken", claims_keys, 0},
    {"keys are replaced, released and read", replaces_and_releases_keys, 0},
    {"page_keys() walks the unexpired keys by hash", pages_keys, 0},
    {0},
};
