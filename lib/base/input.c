#include "base/input.h"

#include "platform/system.h"

#include <errno.h>
#include <string.h>

/* A pipe is held in memory until it ends, so an endless one must be cut off. */
#define PIPE_LIMIT_GIB 4
#define PIPE_PIECE ((size_t)1 << 16)

#define EVICT_EVERY ((size_t)8 << 20)

/* Detached from the task's memory, as the guard must outlast nmti_release(). */
typedef struct nmti_file_read {
    struct nmti_file_read *next;
    uint64_t device, number;
    char path[];
} nmti_file_read;

bool nmti_fail_errno(nmti_task *task, const char *doing, const char *path)
{
    char buffer[128];
    nmt_status status = errno == ENOMEM ? NMT_ERR_MEMORY : NMT_ERR_IO;
    const char *cause = nmti_os_error_text(errno, buffer, sizeof buffer);
    return nmti_fail(task, status, "%s%s%s: %s", doing, path ? " " : "", path ? path : "", cause);
}

const char *nmti_input_path_of(nmti_task *task, nmti_file_info file)
{
    nmti_lock(&task->lock);
    const nmti_file_read *at = task->files_read[file.number % NMTI_COUNT(task->files_read)];
    while (at && (at->device != file.device || at->number != file.number))
        at = at->next;
    nmti_unlock(&task->lock);
    return at ? at->path : NULL;
}

void nmti_inputs_forget(nmti_task *task)
{
    for (size_t i = 0; i < NMTI_COUNT(task->files_read); i++) {
        for (nmti_file_read *at; (at = task->files_read[i]); nmti_free_detached(at))
            task->files_read[i] = at->next;
    }
}

static bool remember(nmti_task *task, const char *path, nmti_file_info file)
{
    if (nmti_input_path_of(task, file))
        return true;
    size_t path_size = strlen(path) + 1;
    nmti_file_read *read = nmti_alloc(task, sizeof *read + path_size, 1);
    if (!read)
        return false;
    nmti_detach(task, read);
    nmti_lock(&task->lock);
    nmti_file_read **bucket = &task->files_read[file.number % NMTI_COUNT(task->files_read)];
    *read = (nmti_file_read){*bucket, file.device, file.number};
    memcpy(read->path, path, path_size);
    *bucket = read;
    nmti_unlock(&task->lock);
    if (strcmp(path, "-") != 0)
        nmti_emit(task, NMT_EVENT_READ, path, NULL);
    return true;
}

/* Storage has no links, so "a/./b/../c" is simply "a/c". False if the path is too long. */
static bool tidy_name(const char *path, char name[NMTI_MAX_PATH])
{
    if (strlen(path) >= NMTI_MAX_PATH)
        return false;
    size_t used = 0, fixed = 0; /* a leading "/" or "../" cannot be taken back */
    for (size_t size; *path; path += size) {
        size = strcspn(path, "/");
        size += path[size] == '/';
        bool up = strncmp(path, "../", 3) == 0;
        if (up && used > fixed) {
            for (used--; used > fixed && name[used - 1] != '/';)
                used--;
        } else if (strncmp(path, "./", 2) != 0) {
            memcpy(name + used, path, size);
            used += size;
            fixed = up || *path == '/' ? used : fixed;
        }
    }
    name[used] = '\0';
    return true;
}

static bool find_in_storage(const nmti_task *task, const char *path, nmti_bytes *bytes)
{
    const nmt_storage *storage = task->job.storage;
    nmt_bytes found = storage->input;
    bool is_input = found.data && strcmp(path, task->job.input) == 0;
    char name[NMTI_MAX_PATH];
    if (!is_input &&
        !(storage->read && tidy_name(path, name) && storage->read(storage->user, name, &found)))
        return false;
    *bytes = (nmti_bytes){found.size ? found.data : "", found.size};
    return true;
}

nmti_file_info nmti_inspect(const nmti_task *task, const char *path, bool follow_link)
{
    nmti_bytes bytes;
    if (!task || !task->job.storage)
        return nmti_os_inspect(path, follow_link);
    errno = ENOENT;
    if (!find_in_storage(task, path, &bytes))
        return (nmti_file_info){0};
    /* In storage, a file is known by its name. */
    uint64_t hash = 0;
    for (; *path; path++)
        hash = (hash ^ hash >> 32 ^ (uint8_t)*path) * 0x9e3779b97f4a7c15u;
    return (nmti_file_info){.type = NMTI_FILE_REGULAR, .size = bytes.size, .number = hash};
}

void nmti_list_folder(const nmti_task *task, const char *folder, nmti_name_fn *visit, void *self)
{
    if (!task || !task->job.storage)
        nmti_os_list_folder(folder, visit, self);
}

static bool read_pipe(nmti_task *task, nmti_file pipe, nmti_bytes *bytes)
{
    uint8_t *data = NULL;
    for (size_t size = 0, capacity = 0; nmti_running(task);) {
        if (size >> 30 >= PIPE_LIMIT_GIB)
            return nmti_fail(task, NMT_ERR_LIMIT, "a pipe may carry at most %d GiB; use a file",
                             PIPE_LIMIT_GIB);
        if (!(data = nmti_reserve(task, data, &capacity, size + PIPE_PIECE, 1)))
            return false;
        ptrdiff_t got = nmti_os_read(pipe, data + size, PIPE_PIECE);
        if (got < 0 && errno != EINTR)
            return nmti_fail_errno(task, "cannot read", NULL);
        size += (size_t)NMTI_MAX(got, 0);
        *bytes = (nmti_bytes){data, size};
        if (got == 0)
            return true;
    }
    return false;
}

static void unmap(void *resource)
{
    const nmti_bytes *mapping = resource;
    nmti_os_unmap(mapping->data, mapping->size);
}

static bool map_file(nmti_task *task, nmti_file file, uint64_t size, nmti_input *input)
{
    if (size > PTRDIFF_MAX)
        return nmti_fail(task, NMT_ERR_LIMIT, "the file is too large for a 32-bit program");
    nmti_bytes *mapping = NMTI_NEW(task, nmti_bytes);
    if (!mapping || size == 0)
        return mapping;
    *mapping = (nmti_bytes){nmti_os_map(file, (size_t)size), (size_t)size};
    if (!mapping->data)
        return nmti_fail_errno(task, "cannot read", NULL);
    *input = (nmti_input){*mapping, true};
    return nmti_defer(task, unmap, mapping);
}

static bool read_file(nmti_task *task, const char *path, nmti_file file, nmti_input *input)
{
    nmti_file_info info = nmti_os_inspect_open(file);
    if (!info.type)
        return nmti_fail_errno(task, "cannot read", NULL);
    if (info.type == NMTI_FILE_PIPE)
        return read_pipe(task, file, &input->bytes);
    if (info.type != NMTI_FILE_REGULAR)
        return nmti_fail(task, NMT_ERR_INPUT, "is a %s, not a file",
                         info.type == NMTI_FILE_FOLDER ? "folder" : "device");
    return map_file(task, file, info.size, input) && remember(task, path, info);
}

bool nmti_input_open(nmti_task *task, const char *path, nmti_input *input)
{
    *input = (nmti_input){.bytes = {(const uint8_t *)"", 0}};
    if (!path)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "no input is named");
    if (task->job.storage)
        return find_in_storage(task, path, &input->bytes)
                   ? remember(task, path, nmti_inspect(task, path, true))
                   : nmti_fail(task, NMT_ERR_IO, "cannot open: there is no such file");
    nmti_file file = nmti_os_open(path, false);
    if (file == NMTI_NO_FILE)
        return nmti_fail_errno(task, "cannot open", NULL);
    bool ok = read_file(task, path, file, input);
    nmti_os_close(file);
    return ok;
}

void nmti_input_evict(const nmti_input *input, size_t offset, size_t size)
{
    if (input->mapped && size > 0)
        nmti_os_evict(input->bytes.data + offset, size);
}

void nmti_input_evict_behind(const nmti_input *input, size_t *evicted, size_t offset)
{
    if (offset < *evicted + EVICT_EVERY)
        return;
    nmti_input_evict(input, *evicted, offset - *evicted);
    *evicted = offset;
}

size_t nmti_input_peek(const nmti_task *task, const char *path, uint8_t *head, size_t size)
{
    /* Opening a named pipe, even briefly, would cut off its writer. */
    if (nmti_inspect(task, path, true).type != NMTI_FILE_REGULAR)
        return 0;
    nmti_bytes bytes = {(const uint8_t *)"", 0};
    if (task && task->job.storage) {
        find_in_storage(task, path, &bytes);
        memcpy(head, bytes.data, NMTI_MIN(size, bytes.size));
        return NMTI_MIN(size, bytes.size);
    }
    nmti_file file = nmti_os_open(path, false);
    if (file == NMTI_NO_FILE)
        return 0;
    ptrdiff_t got = nmti_os_read(file, head, size);
    nmti_os_close(file);
    return (size_t)NMTI_MAX(got, 0);
}
