/* The dashboard's files, which are compiled in. They hold no data, and so need no token. */
#ifndef HG_WEB_WEB_H
#define HG_WEB_WEB_H

#include "net/server.h"

/* If the request is for one of them, answers it and returns true. */
bool hg_web_serve(struct hg_exchange *exchange);

#endif
