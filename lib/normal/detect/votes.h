/* From the tiles' votes to what the pixels say. */
#ifndef NMTI_NORMAL_DETECT_VOTES_H
#define NMTI_NORMAL_DETECT_VOTES_H

#include "normal/detect.h"
#include "normal/detect/curl.h"

/* Sets the verdict's `pixels`, `flat` and `mixed`, from the votes and its `census`. */
void nmti_count_votes(const nmti_curl_votes *curl, nmti_verdict *verdict);

#endif
