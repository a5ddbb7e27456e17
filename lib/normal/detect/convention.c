#include "normal/detect.h"
#include "normal/name.h"

#include <stdio.h>

/* Publishers mislabel about one map in ten; our own tag goes stale only by another tool's edit. */
#define TAG_CONFIDENCE 0.9
#define NAME_CONFIDENCE 0.6

#define SAY(verdict, ...) snprintf((verdict)->evidence, sizeof(verdict)->evidence, __VA_ARGS__)

void nmti_settle_convention(const nmti_picture *picture, nmti_verdict *verdict)
{
    const nmti_evidence *pixels = &verdict->pixels;
    nmt_convention tag = picture->metadata.tag;
    nmt_convention label = tag ? tag : nmti_convention_of_name(picture->path);
    const char *labeller = tag ? "tag" : "name", *labelled = nmt_convention_names[label];

    verdict->conflict = pixels->convention && label && label != pixels->convention;
    verdict->from_pixels = pixels->convention && !verdict->conflict;
    verdict->convention = NMT_CONVENTION_UNKNOWN;
    verdict->confidence = 0;
    if (verdict->conflict) {
        SAY(verdict, "its %s says %s, but its pixels say %s (%s)", labeller, labelled,
            nmt_convention_names[pixels->convention], pixels->text);
    } else if (pixels->convention) {
        verdict->convention = pixels->convention;
        verdict->confidence = pixels->confidence;
        SAY(verdict, "%s", pixels->text);
    } else if (label && !verdict->mixed) {
        verdict->convention = label;
        verdict->confidence = tag ? TAG_CONFIDENCE : NAME_CONFIDENCE;
        SAY(verdict, "its %s says so, and its pixels do not tell (%s)", labeller, pixels->text);
    } else {
        SAY(verdict, "%s", pixels->text);
    }
}
