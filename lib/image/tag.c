#include "image/tag.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    CONVENTION,
    ENCODING
};

const char *const nmti_tag_keys[] = {NMTI_CONVENTION_TAG, NMTI_ENCODING_TAG};

const char *nmti_tag_value(const nmti_write_opts *opts, int number)
{
    if (number == CONVENTION)
        return opts->tag ? nmt_convention_names[opts->tag] : NULL;
    /* The texels show every other encoding, but this one passes for rg. */
    return opts->encoding == NMT_ENCODING_OCT ? nmt_encoding_names[opts->encoding] : NULL;
}

nmt_convention nmti_convention_of_tag(const void *value, size_t size)
{
    for (nmt_convention convention = NMT_GL; convention <= NMT_DX; convention++)
        if (size == 2 && memcmp(value, nmt_convention_names[convention], size) == 0)
            return convention;
    return NMT_CONVENTION_UNKNOWN;
}

nmt_encoding nmti_encoding_of_tag(const void *value, size_t size)
{
    for (nmt_encoding encoding = NMT_ENCODING_RGB; nmt_encoding_names[encoding]; encoding++)
        if (size == strlen(nmt_encoding_names[encoding]) &&
            memcmp(value, nmt_encoding_names[encoding], size) == 0)
            return encoding;
    return NMT_ENCODING_AUTO;
}

void nmti_tag_read(nmti_metadata *metadata, int number, nmti_bytes value)
{
    if (number == CONVENTION)
        metadata->tag = nmti_convention_of_tag(value.data, value.size);
    else if (nmti_encoding_of_tag(value.data, value.size) == NMT_ENCODING_OCT)
        metadata->encoding = NMT_ENCODING_OCT;
}

static nmti_tag_text join(const nmti_write_opts *opts, const char *prefix, const char *quote)
{
    nmti_tag_text tags = {0};
    for (int i = 0; i < NMTI_TAG_COUNT; i++) {
        const char *value = nmti_tag_value(opts, i);
        if (value)
            tags.size += (size_t)snprintf(tags.text + tags.size, sizeof tags.text - tags.size,
                                          "%s%s%s=%s%s%s", tags.size ? " " : "", prefix,
                                          nmti_tag_keys[i], quote, value, quote);
    }
    return tags;
}

nmti_tag_text nmti_tag_text_of(const nmti_write_opts *opts)
{
    return join(opts, "", "");
}

nmti_tag_text nmti_tag_attributes_of(const nmti_write_opts *opts)
{
    return join(opts, "nmt:", "\"");
}

void nmti_tags_read_text(nmti_metadata *metadata, nmti_bytes text)
{
    for (int i = 0; text.size && i < NMTI_TAG_COUNT; i++) {
        size_t key_size = strlen(nmti_tag_keys[i]), size = 0;
        const uint8_t *key = nmti_find_bytes(text.data, text.size, nmti_tag_keys[i], key_size);
        const uint8_t *end = text.data + text.size, *value = key ? key + key_size : end;
        if (value == end || *value++ != '=')
            continue;
        value += value < end && (*value == '"' || *value == '\'');
        while (value + size < end && value[size] >= 'a' && value[size] <= 'z')
            size++;
        nmti_tag_read(metadata, i, (nmti_bytes){value, size});
    }
}
