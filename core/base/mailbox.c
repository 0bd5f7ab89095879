/*
 * A list under a mutex, and an eventfd for a bell. The bell is rung only if the owner may be
 * asleep, so a busy pair of threads exchanges batches with no system call on the poster's side.
 */
#include "base/mailbox.h"

#include "base/memory.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct hg_mailbox {
    pthread_mutex_t lock;
    struct hg_letters letters;
    bool wants_bell;
    int bell;
    struct event *listener;
};

struct hg_letter *hg_letters_next(struct hg_letters *letters)
{
    struct hg_letter *letter = STAILQ_FIRST(letters);

    if (letter)
        STAILQ_REMOVE_HEAD(letters, link);
    return letter;
}

/* Returns whether there was any letter. */
static bool collect(struct hg_mailbox *mailbox, struct hg_letters *letters, bool will_sleep)
{
    pthread_mutex_lock(&mailbox->lock);
    bool any = !STAILQ_EMPTY(&mailbox->letters);
    STAILQ_CONCAT(letters, &mailbox->letters);
    mailbox->wants_bell = mailbox->listener || (will_sleep && !any);
    pthread_mutex_unlock(&mailbox->lock);
    return any;
}

static bool open_letters(struct hg_mailbox *mailbox)
{
    struct hg_letters letters = STAILQ_HEAD_INITIALIZER(letters);
    bool any = collect(mailbox, &letters, false);

    for (struct hg_letter *letter; (letter = hg_letters_next(&letters));)
        letter->open(letter);
    return any;
}

static void silence_bell(struct hg_mailbox *mailbox)
{
    eventfd_t rings;

    eventfd_read(mailbox->bell, &rings);
}

HG_LOOP_CALLBACK(on_bell)
{
    silence_bell(context);
    open_letters(context);
}

struct hg_mailbox *hg_mailbox_new(struct event_base *loop)
{
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    if (bell < 0)
        return NULL;

    struct hg_mailbox *mailbox = hg_allocate(sizeof *mailbox);
    pthread_mutex_init(&mailbox->lock, NULL);
    STAILQ_INIT(&mailbox->letters);
    mailbox->wants_bell = true;
    mailbox->bell = bell;
    if (loop) {
        mailbox->listener = hg_must(event_new(loop, bell, EV_READ | EV_PERSIST, on_bell, mailbox));
        event_add(mailbox->listener, NULL);
    }
    return mailbox;
}

void hg_mailbox_open_all(struct hg_mailbox *mailbox)
{
    while (open_letters(mailbox))
        continue;
}

void hg_mailbox_free(struct hg_mailbox *mailbox)
{
    if (!mailbox)
        return;
    hg_mailbox_open_all(mailbox);
    if (mailbox->listener)
        event_free(mailbox->listener);
    close(mailbox->bell);
    pthread_mutex_destroy(&mailbox->lock);
    free(mailbox);
}

void hg_mailbox_post_all(struct hg_mailbox *mailbox, struct hg_letters *letters)
{
    if (STAILQ_EMPTY(letters))
        return;

    pthread_mutex_lock(&mailbox->lock);
    bool ring = mailbox->wants_bell;
    mailbox->wants_bell = false;
    STAILQ_CONCAT(&mailbox->letters, letters);
    pthread_mutex_unlock(&mailbox->lock);
    if (ring)
        eventfd_write(mailbox->bell, 1);
}

void hg_mailbox_post(struct hg_mailbox *mailbox, struct hg_letter *letter)
{
    struct hg_letters one = STAILQ_HEAD_INITIALIZER(one);

    STAILQ_INSERT_TAIL(&one, letter, link);
    hg_mailbox_post_all(mailbox, &one);
}

void hg_mailbox_take(struct hg_mailbox *mailbox, struct hg_letters *letters, int64_t wait_ms)
{
    struct pollfd bell = {.fd = mailbox->bell, .events = POLLIN};

    if (collect(mailbox, letters, wait_ms > 0) || wait_ms <= 0)
        return;
    if (poll(&bell, 1, (int)HG_MIN(wait_ms, INT_MAX)) > 0)
        silence_bell(mailbox);
    collect(mailbox, letters, false);
}
