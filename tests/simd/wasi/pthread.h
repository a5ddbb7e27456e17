/* wasi-libc has no pthread.h. The headers that kernels include need only its types. */
#include <sys/types.h>
