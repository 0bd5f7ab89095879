#include "common/encoding.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <string.h>

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define HEX_DIGITS "0123456789abcdefABCDEF"

static size_t encode_hex(const unsigned char *bytes, size_t size, char *text)
{
    for (size_t i = 0; i < 2 * size; i++)
        text[i] = HEX_DIGITS[(bytes[i / 2] >> (i % 2 ? 0 : 4)) & 0xf];
    text[2 * size] = '\0';
    return 2 * size;
}

static size_t respell_for_urls(char *text)
{
    size_t length = strcspn(text, "=");

    text[length] = '\0';
    for (char *at = text; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    return length;
}

size_t hg_encode(enum hg_encoding encoding, const void *data, size_t size, char *text)
{
    if (encoding == HG_ENCODING_HEX)
        return encode_hex(data, size, text);

    size_t length = (size_t)EVP_EncodeBlock((unsigned char *)text, data, (int)size);

    return encoding == HG_ENCODING_BASE64URL ? respell_for_urls(text) : length;
}

size_t hg_decode_hex(const char *text, unsigned char *bytes)
{
    size_t length = strspn(text, HEX_DIGITS);

    if (text[length] || length % 2 != 0)
        return 0;
    return OPENSSL_hexstr2buf_ex(bytes, length, NULL, text, '\0') ? length / 2 : 0;
}

/* OpenSSL would skip white space, take padding anywhere, and count it as bytes. */
size_t hg_decode_base64(const char *text, unsigned char *bytes)
{
    size_t digits = strspn(text, BASE64_DIGITS);
    size_t padding = strspn(text + digits, "=");
    size_t length = digits + padding;

    if (text[length] || padding > 2 || length % 4 != 0)
        return 0;

    int size = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length);

    return size > 0 ? (size_t)size - padding : 0;
}
