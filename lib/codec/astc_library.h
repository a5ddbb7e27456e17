/* libastcenc, which decodes ASTC, and encodes blocks larger than 4x4. It is loaded when a file
 * needs it, and a build may lack it. */
#ifndef NMTI_CODEC_ASTC_LIBRARY_H
#define NMTI_CODEC_ASTC_LIBRARY_H

#include "base/task.h"
#include "codec/astc_shim.h"

typedef struct nmti_astc_coder nmti_astc_coder;

/* It lasts as long as the task's memory. */
nmti_astc_coder *nmti_astc_open(nmti_task *task, nmti_astc_opts opts);

/* Encodes or decodes one band. Each of the task's threads may call it at once. */
bool nmti_astc_run(nmti_astc_coder *coder, const nmti_astc_band *band);

#endif
