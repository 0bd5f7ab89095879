#include "base/id.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#include <endian.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <string.h>

/* The bytes in each dashed group of a UUID. */
static const size_t uuid_groups[] = {4, 2, 2, 2, 6};

/* After a prefix come as many digits as Svix's ids have. They sort as the ids do. */
static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";
enum { BASE = sizeof digits - 1, DIGITS = 27 };

struct hg_id hg_id_make(int64_t time_ms)
{
    /* The 12 bits after the version count within a millisecond: RFC 9562, 6.2, method 1. */
    static _Thread_local int64_t last_ms;
    static _Thread_local uint64_t counter;

    counter = time_ms == last_ms ? HG_MIN(counter + 1, 0xfff) : 0;
    last_ms = time_ms;

    uint64_t halves[] = {
        htobe64((uint64_t)time_ms << 16 | 0x7000 | counter),
        htobe64(hg_random_bits() >> 2 | UINT64_C(1) << 63),
    };
    struct hg_id id;
    memcpy(id.bytes, halves, sizeof id.bytes);
    return id;
}

int64_t hg_id_time(struct hg_id id)
{
    uint64_t high;

    memcpy(&high, id.bytes, sizeof high);
    return (int64_t)(be64toh(high) >> 16);
}

/* Fetched once: looking it up costs more than hashing a kilobyte. */
static EVP_MD *sha256;

static void fetch_sha256(void)
{
    sha256 = hg_must(EVP_MD_fetch(NULL, "SHA256", NULL));
}

static EVP_MD_CTX *begin_hash(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    EVP_MD_CTX *context = hg_must(EVP_MD_CTX_new());

    pthread_once(&once, fetch_sha256);
    if (!EVP_DigestInit_ex2(context, sha256, NULL))
        hg_out_of_memory();
    return context;
}

static void add_part(EVP_MD_CTX *context, const void *data, size_t size)
{
    uint64_t length = htobe64(size);

    EVP_DigestUpdate(context, &length, sizeof length);
    EVP_DigestUpdate(context, data, size);
}

static struct hg_id end_hash(EVP_MD_CTX *context)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    struct hg_id id;

    EVP_DigestFinal_ex(context, digest, NULL);
    EVP_MD_CTX_free(context);
    memcpy(id.bytes, digest, sizeof id.bytes);
    return id;
}

struct hg_id hg_id_hash(const struct hg_bytes *parts, size_t count)
{
    EVP_MD_CTX *context = begin_hash();

    for (size_t i = 0; i < count; i++)
        add_part(context, parts[i].data, parts[i].size);
    return end_hash(context);
}

struct hg_id hg_id_hash_texts(const char *const *texts)
{
    EVP_MD_CTX *context = begin_hash();

    for (; *texts; texts++)
        add_part(context, *texts, strlen(*texts));
    return end_hash(context);
}

static void format_uuid(char *out, const uint8_t *bytes)
{
    for (size_t i = 0; i < HG_COUNT(uuid_groups); i++) {
        if (i > 0)
            *out++ = '-';
        hg_text_hex(out, bytes, uuid_groups[i]);
        out += 2 * uuid_groups[i];
        bytes += uuid_groups[i];
    }
}

static bool parse_uuid(const char *text, uint8_t *bytes)
{
    for (size_t i = 0; i < HG_COUNT(uuid_groups); i++) {
        if (i > 0 && *text++ != '-')
            return false;
        for (size_t j = 0; j < uuid_groups[i]; j++, text += 2) {
            int high = OPENSSL_hexchar2int((unsigned char)text[0]);
            int low = high < 0 ? -1 : OPENSSL_hexchar2int((unsigned char)text[1]);

            if (low < 0)
                return false;
            *bytes++ = (uint8_t)(high << 4 | low);
        }
    }
    return !*text;
}

static void format_digits(char *out, struct hg_id id)
{
    for (size_t place = DIGITS; place-- > 0;) {
        unsigned remainder = 0;

        for (size_t i = 0; i < sizeof id.bytes; i++) {
            unsigned dividend = remainder << 8 | id.bytes[i];

            id.bytes[i] = (uint8_t)(dividend / BASE);
            remainder = dividend % BASE;
        }
        out[place] = digits[remainder];
    }
    out[DIGITS] = '\0';
}

static bool parse_digits(const char *text, struct hg_id *id)
{
    if (strspn(text, digits) != DIGITS || text[DIGITS])
        return false;

    *id = (struct hg_id){0};
    for (; *text; text++) {
        unsigned carry = (unsigned)(strchr(digits, *text) - digits);

        for (size_t i = sizeof id->bytes; i-- > 0; carry >>= 8) {
            carry += id->bytes[i] * (unsigned)BASE;
            id->bytes[i] = (uint8_t)carry;
        }
        if (carry != 0)
            return false;
    }
    return true;
}

struct hg_id_text hg_id_format(const char *prefix, struct hg_id id)
{
    struct hg_id_text out;

    if (prefix)
        format_digits(stpcpy(out.text, prefix), id);
    else
        format_uuid(out.text, id.bytes);
    return out;
}

bool hg_id_parse(const char *prefix, const char *text, struct hg_id *id)
{
    if (!prefix)
        return parse_uuid(text, id->bytes);
    text = hg_text_after(text, prefix);
    return text && parse_digits(text, id);
}
