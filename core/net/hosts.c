/* c-ares 1.18 takes another hosts file only from the environment, which threads cannot change. */
#include "net/hosts.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t\r\n";
static const char byte_order_mark[] = "\xef\xbb\xbf";

void hg_addresses_add(struct hg_addresses *addresses, struct hg_address address)
{
    if (addresses->count < HG_ADDRESSES_LIMIT)
        addresses->items[addresses->count++] = address;
}

static size_t undotted_length(const char *name)
{
    size_t size = strlen(name);

    return size > 0 && name[size - 1] == '.' ? size - 1 : size;
}

static void read_line(char *line, const char *name, struct hg_addresses *addresses)
{
    size_t size = undotted_length(name);
    struct hg_address address;
    char *rest;

    if (hg_text_after(line, byte_order_mark))
        line += strlen(byte_order_mark);
    line[strcspn(line, "#")] = '\0';

    const char *first = strtok_r(line, blanks, &rest);
    for (const char *word; first && (word = strtok_r(NULL, blanks, &rest));)
        if (undotted_length(word) == size && strncasecmp(word, name, size) == 0 &&
            hg_address_parse(first, &address)) {
            hg_addresses_add(addresses, address);
            return;
        }
}

int hg_hosts_find(const char *path, const char *name, struct hg_addresses *addresses)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;

    if (!file)
        return errno;
    while (getline(&line, &capacity, file) > 0)
        read_line(line, name, addresses);
    free(line);
    fclose(file);
    return 0;
}
