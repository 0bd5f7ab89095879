/* Bytes as text and back, for keys and signatures. */
#ifndef HG_COMMON_ENCODING_H
#define HG_COMMON_ENCODING_H

#include <hookgate/plugin.h>

enum hg_encoding {
    HG_ENCODING_HEX,       /* written in lower case */
    HG_ENCODING_BASE64,    /* with padding */
    HG_ENCODING_BASE64URL, /* with none */
};

/* Room for any encoding of `size` bytes, and a NUL. */
#define HG_ENCODED_SIZE(size) (2 * (size) + 4)

/* Returns the length of the text. */
size_t hg_encode(enum hg_encoding encoding, const void *data, size_t size, char *text);

/* Each needs room for strlen(text) bytes. It returns their number, or 0 for text that is wrong. */
size_t hg_decode_hex(const char *text, unsigned char *bytes);
size_t hg_decode_base64(const char *text, unsigned char *bytes);

#endif
