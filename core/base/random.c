#include "base/random.h"

#include "base/log.h"
#include "base/memory.h"

#include <openssl/rand.h>

void hg_random_secret(void *buffer, size_t size)
{
    if (RAND_bytes_ex(NULL, buffer, size, 0) != 1) {
        hg_log(HG_LOG_ERROR, "the random number generator has failed");
        abort();
    }
}

uint64_t hg_random_bits(void)
{
    static _Thread_local uint64_t drawn[256];
    static _Thread_local size_t left;

    if (left == 0) {
        hg_random_secret(drawn, sizeof drawn);
        left = HG_COUNT(drawn);
    }
    return drawn[--left];
}

double hg_random_fraction(void)
{
    return (double)(hg_random_bits() >> 11) * 0x1p-53;
}
