/*
 * How threads talk. Any thread may post to a mailbox, and its one owner takes the letters in the
 * order posted. A letter is a member of the thing that it carries, so posting allocates nothing.
 */
#ifndef HG_BASE_MAILBOX_H
#define HG_BASE_MAILBOX_H

#include "base/loop.h"

#include <sys/queue.h>

struct hg_letter {
    STAILQ_ENTRY(hg_letter) link;
    void (*open)(struct hg_letter *letter); /* on the owner's thread; it may free the letter */
};
STAILQ_HEAD(hg_letters, hg_letter);

struct hg_mailbox;

/* With a loop, that loop opens each letter as it comes. Returns NULL if there is no descriptor. */
struct hg_mailbox *hg_mailbox_new(struct event_base *loop);

/* Opens the letters that are there, for an owner whose loop has ended. */
void hg_mailbox_open_all(struct hg_mailbox *mailbox);

/* It first opens the letters that are left, so that they free what they carry. */
void hg_mailbox_free(struct hg_mailbox *mailbox);

void hg_mailbox_post(struct hg_mailbox *mailbox, struct hg_letter *letter);

/* Posts a batch for the price of one letter, and leaves the list empty. */
void hg_mailbox_post_all(struct hg_mailbox *mailbox, struct hg_letters *letters);

/* For an owner with no loop: appends all letters to the list, waiting up to `wait_ms` for one. */
void hg_mailbox_take(struct hg_mailbox *mailbox, struct hg_letters *letters, int64_t wait_ms);

/* Removes and returns the first letter, or NULL. */
struct hg_letter *hg_letters_next(struct hg_letters *letters);

#endif
