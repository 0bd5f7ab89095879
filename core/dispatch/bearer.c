/*
 * A token outlives its lane, which goes after a quiet minute. It is named by a revision that each
 * change of the credentials replaces, so no other endpoint and no later credentials can find it.
 *
 * Nothing here runs in the background: a token is requested by an attempt, on the socket that the
 * attempt has been granted. When one nears its end, the first attempt to notice waits for the next
 * while the others go on with the old.
 */
#include "dispatch/bearer.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "net/oauth.h"

enum {
    /* A token is not sent in the last tenth of its life, and is renewed in the tenth before. */
    MARGIN_PARTS = 10,
    WIDEST_MARGIN = 30 * HG_SECOND,
    RENEWAL_WAIT = 5 * HG_SECOND, /* after one has failed */
};

struct bearer {
    UT_hash_handle hh;
    struct hg_bearers *bearers;
    char *revision;
    char *token;                          /* or NULL */
    int64_t asked_at, renew_at, stale_at; /* monotonic */
    TAILQ_HEAD(, hg_bearer_wish) wishes;  /* while there are any, a request is under way */
    struct event *timer;
};

struct hg_bearers {
    struct event_base *loop;
    struct hg_client *client;
    struct bearer *table;
};

static void release(struct bearer *bearer)
{
    event_free(bearer->timer);
    free(bearer->token);
    free(bearer->revision);
    free(bearer);
}

HG_LOOP_CALLBACK(on_stale)
{
    struct bearer *bearer = context;

    HASH_DEL(bearer->bearers->table, bearer);
    release(bearer);
}

static struct bearer *find(const struct hg_bearers *bearers, const char *revision)
{
    struct bearer *bearer;

    HASH_FIND_STR(bearers->table, revision, bearer);
    return bearer;
}

static struct bearer *obtain(struct hg_bearers *bearers, const char *revision)
{
    struct bearer *bearer = find(bearers, revision);

    if (bearer)
        return bearer;
    bearer = hg_allocate(sizeof *bearer);
    bearer->bearers = bearers;
    bearer->revision = hg_copy_text(revision);
    bearer->timer = hg_loop_timer(bearers->loop, on_stale, bearer);
    TAILQ_INIT(&bearer->wishes);
    HASH_ADD_KEYPTR(hh, bearers->table, bearer->revision, strlen(revision), bearer);
    return bearer;
}

/* It takes the token's text over. */
static void hold(struct bearer *bearer, struct hg_oauth_token token)
{
    int64_t margin = HG_MIN(token.life_ms / MARGIN_PARTS, WIDEST_MARGIN);

    free(bearer->token);
    bearer->token = token.text;
    bearer->stale_at = bearer->asked_at + token.life_ms - margin;
    bearer->renew_at = bearer->stale_at - margin;
}

static void on_reply(void *context, const struct hg_post_result *reply)
{
    struct bearer *bearer = context;
    int64_t now = hg_clock_monotonic();
    struct hg_oauth_token token = {0};
    struct hg_error error = {0};

    if (hg_oauth_read(reply, &token, &error) || now >= bearer->stale_at)
        hold(bearer, token);
    else
        bearer->renew_at = HG_MIN(now + RENEWAL_WAIT, bearer->stale_at);
    if (!bearer->token)
        hg_fail(&error, "no OAuth2 token: %s", error.text);
    hg_loop_after(bearer->timer, bearer->stale_at - now);

    /* The token server's status is not the receiver's, on which a policy may give up or disable. */
    struct hg_post_result failure = {
        .outcome = reply->status ? HG_OUTCOME_PROTOCOL : reply->outcome,
        .response = {"", 0},
        .note = error.text,
    };
    for (struct hg_bearer_wish *wish; (wish = TAILQ_FIRST(&bearer->wishes));) {
        TAILQ_REMOVE(&bearer->wishes, wish, link);
        wish->answered(wish, bearer->token, bearer->token ? NULL : &failure);
    }
    hg_error_clear(&error);
}

void hg_bearer_ask(struct hg_bearers *bearers, struct hg_bearer_wish *wish, const char *refused)
{
    struct bearer *bearer = obtain(bearers, wish->revision);
    bool requested = !TAILQ_EMPTY(&bearer->wishes);
    int64_t now = hg_clock_monotonic();

    if (hg_text_equal(bearer->token, refused))
        hold(bearer, (struct hg_oauth_token){0});
    if (now < (requested ? bearer->stale_at : bearer->renew_at)) {
        wish->answered(wish, bearer->token, NULL);
        return;
    }
    TAILQ_INSERT_TAIL(&bearer->wishes, wish, link);
    if (requested)
        return;

    struct hg_post request = *wish->request;
    request.done = on_reply;
    request.context = bearer;
    bearer->asked_at = now;
    evtimer_del(bearer->timer);
    hg_client_post(bearers->client, &request);
}

bool hg_bearer_is_current(const struct hg_bearers *bearers, const char *revision, const char *token)
{
    const struct bearer *bearer = find(bearers, revision);

    return bearer && hg_text_equal(bearer->token, token);
}

struct hg_bearers *hg_bearers_new(struct event_base *loop, struct hg_client *client)
{
    struct hg_bearers *bearers = hg_allocate(sizeof *bearers);

    *bearers = (struct hg_bearers){.loop = loop, .client = client};
    return bearers;
}

void hg_bearers_free(struct hg_bearers *bearers)
{
    struct bearer *first = bearers->table;

    HASH_CLEAR(hh, bearers->table);
    for (struct bearer *bearer = first, *next; bearer; bearer = next) {
        next = bearer->hh.next;
        release(bearer);
    }
    free(bearers);
}
