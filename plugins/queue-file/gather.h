/* Joins the writes that a commit makes to the log. */
#ifndef HG_FILE_GATHER_H
#define HG_FILE_GATHER_H

#include "queue-file/sql.h"

/* SQLite's default VFS, under another name and with that one change. */
struct hg_gatherer {
    sqlite3_vfs vfs;
    sqlite3_vfs *plain;
    char name[sizeof "hookgate-0x0123456789abcdef"];
};

/* It must stay in place, and outlast the connections that use it. */
void hg_gather_register(struct hg_gatherer *gatherer);
void hg_gather_unregister(struct hg_gatherer *gatherer);

/* Runs COMMIT, on a connection that uses the VFS and has synchronous = FULL. */
void hg_gather_commit(struct hg_sql *sql);

#endif
