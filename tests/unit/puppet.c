/* A plugin whose descriptor is whatever the test that loaded it first has put here. */
#include <hookgate/plugin.h>

HG_EXPORT const struct hg_plugin *puppet_descriptor;

const struct hg_plugin *hg_plugin(void)
{
    return puppet_descriptor;
}
