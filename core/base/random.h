/* Randomness from OpenSSL's generator, on any thread. If that fails, the program aborts. */
#ifndef HG_BASE_RANDOM_H
#define HG_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Fit for keys. */
void hg_random_secret(void *buffer, size_t size);

/* Unpredictable and cheap, but drawn ahead and left in memory: for ids and jitter. */
uint64_t hg_random_bits(void);

/* Uniform in [0, 1). */
double hg_random_fraction(void);

#endif
