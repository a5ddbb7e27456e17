#include "mesh/import/assimp_files.h"

#include "mesh/files.h"

#include <string.h>

/* Many times what any valid file needs, compressed ones too. */
#define BASE_SECONDS 3
#define BYTES_PER_SECOND 200000
#define BASE_MEMORY ((uint64_t)1 << 30)
#define MEMORY_PER_BYTE 200

typedef struct open_file {
    struct aiFile file; /* first, so that a pointer to it is a pointer to this struct */
    nmti_bytes bytes;
    size_t at;
} open_file;

static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count)
{
    open_file *f = (open_file *)file;
    count = size ? NMTI_MIN(count, (f->bytes.size - f->at) / size) : 0;
    if (count > 0)
        memcpy(to, f->bytes.data + f->at, count * size);
    f->at += count * size;
    return count;
}

static size_t tell(struct aiFile *file)
{
    return ((open_file *)file)->at;
}

static size_t file_size(struct aiFile *file)
{
    return ((open_file *)file)->bytes.size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    open_file *f = (open_file *)file;
    size_t to = offset + (origin == aiOrigin_CUR   ? f->at
                          : origin == aiOrigin_END ? f->bytes.size
                                                   : 0);
    if (to > f->bytes.size)
        return aiReturn_FAILURE;
    f->at = to;
    return aiReturn_SUCCESS;
}

static void allow_for(nmti_assimp_files *files, nmti_bytes bytes)
{
    files->bytes_offered += bytes.size;
    nmti_isolation_allow(files->isolation, BASE_SECONDS + files->bytes_offered / BYTES_PER_SECOND,
                         BASE_MEMORY + files->bytes_offered * MEMORY_PER_BYTE);
}

/* Assimp also tries names that need not exist, so a missing file is no error. */
static bool open_other(nmti_assimp_files *files, const char *name, nmti_bytes *bytes)
{
    nmti_document *doc = files->doc;
    const char *path = nmti_find_file(doc->task, doc->model->path, name);
    if (!path || !nmti_document_open_part(doc, path, bytes))
        return false;
    if (nmti_document_once(doc, path))
        allow_for(files, *bytes);
    return true;
}

static struct aiFile *open_for_reading(struct aiFileIO *io, const char *name, const char *mode)
{
    nmti_assimp_files *files = (nmti_assimp_files *)io;
    nmti_bytes bytes = files->model;
    if (mode[0] != 'r' ||
        (strcmp(name, files->model_name) != 0 && !open_other(files, name, &bytes)))
        return NULL;
    open_file *f = NMTI_NEW(files->doc->task, open_file);
    if (f)
        *f = (open_file){
            {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = file_size, .SeekProc = seek},
            bytes,
            0};
    return (struct aiFile *)f;
}

/* The task frees it. */
static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io, (void)file;
}

void nmti_assimp_files_connect(nmti_assimp_files *files)
{
    files->io = (struct aiFileIO){.OpenProc = open_for_reading, .CloseProc = close_file};
    allow_for(files, files->model);
}
