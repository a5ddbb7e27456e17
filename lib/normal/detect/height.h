/* A height map as evidence. Unlike curl, it tells reversed red from reversed green. */
#ifndef NMTI_NORMAL_DETECT_HEIGHT_H
#define NMTI_NORMAL_DETECT_HEIGHT_H

#include "normal/detect.h"

/* Correlations, from -1 to 1. Both are positive for a gl map of a surface where white is high. */
typedef struct nmti_height_match {
    bool related; /* both are beyond chance */
    double red, green;
} nmti_height_match;

/* One pass over each picture. They may differ in size. */
bool nmti_match_height(nmti_picture *map, const nmti_verdict *verdict, nmti_picture *height,
                       nmti_height_match *match);

/* Takes the convention from a related height map, unless the curl contradicts it. */
void nmti_weigh_height(const nmti_height_match *match, nmti_verdict *verdict);

#endif
