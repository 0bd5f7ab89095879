/* For the routes whose body may bring the application that their path names. */
#ifndef HG_API_APPLICATIONS_H
#define HG_API_APPLICATIONS_H

#include "api/call.h"

/*
 * Whether the call has its application. If not, this takes the call over: it checks the body
 * against `fields`, creates the body's `application`, and runs the handler again.
 */
bool hg_applications_require(struct hg_api_call *call, const struct hg_field *fields);

#endif
