/* Cooking files in memory, and the names of sets. */
#include "normal/name.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

typedef struct memory_file {
    char name[64];
    uint8_t data[1024];
    size_t size;
} memory_file;

typedef struct memory_disk {
    memory_file files[4];
    size_t count;
} memory_disk;

static bool read_file(void *user, const char *name, nmt_bytes *content)
{
    const memory_disk *disk = user;
    for (size_t i = 0; i < disk->count; i++) {
        if (strcmp(disk->files[i].name, name) == 0) {
            *content = (nmt_bytes){disk->files[i].data, disk->files[i].size};
            return true;
        }
    }
    return false;
}

static bool write_file(void *user, const char *name, nmt_bytes content)
{
    memory_disk *disk = user;
    if (disk->count == NMTI_COUNT(disk->files) || content.size > sizeof disk->files->data)
        return false;
    memory_file *file = &disk->files[disk->count++];
    snprintf(file->name, sizeof file->name, "%s", name);
    memcpy(file->data, content.data, file->size = content.size);
    return true;
}

START_TEST(a_set_is_cooked_in_storage)
{
    memory_disk disk = {0};
    nmt_storage storage = {.read = read_file, .write = write_file, .user = &disk};
    const nmt_cook_source sources[] = {{.path = "in/a_ao.png"}, {.path = "in/a_gloss.png"}};
    const uint8_t values[] = {200, 55};
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq(nmt_image_write(&(nmt_job){.output = sources[i].path, .storage = &storage},
                                         &(nmt_view){1, 1, 1, NMT_U8, 1, &values[i]}, NULL),
                         NMT_OK);
    nmt_job job = {.output = "out/", .storage = &storage};
    nmt_cooking *cooking = nmt_cook_plan(&job, sources, 2, NULL, NULL);
    ck_assert(cooking && nmt_cook_step_count(cooking) == 1);
    ck_assert_int_eq(nmt_cook_step(cooking, 0, &job, NULL, NULL), NMT_OK);
    ck_assert_int_eq(nmt_cook_step(cooking, 1, &job, NULL, NULL), NMT_ERR_ARGUMENT);
    nmt_cook_free(cooking);

    nmt_image *orm =
        nmt_image_read(&(nmt_job){.input = "out/a_orm.png", .storage = &storage}, NULL);
    ck_assert(orm && disk.count == 3);
    ck_assert_mem_eq(orm->view.pixels, ((uint8_t[]){200, 200, 0}), 3);
    nmt_image_free(orm);
}
END_TEST

START_TEST(a_sets_name_never_grows_or_leaves_its_folder)
{
    static const char *const pieces[] = {"base",     "Color", "_",    ".",  " ",    "normal",
                                         "GL",       "2k",    "1002", "ao", "Mask", "Map",
                                         "metallic", "n",     "/",    "16", "x",    "Roughness"};
    uint64_t seed = 1;
    size_t members = 0;
    for (int round = 0; round < 5000; round++) {
        const char *path = "";
        for (uint32_t count = random_bits(&seed) % 7; count > 0; count--)
            path = nmti_format(task, "%s%s", path, pieces[random_bits(&seed) % NMTI_COUNT(pieces)]);
        nmti_set_member member;
        if (!nmti_set_member_of(task, nmti_format(task, "%s.png", path), &member))
            continue;
        members++;
        ck_assert_msg(strlen(member.set) <= strlen(path) && !strchr(member.set, '/'), "%s", path);
    }
    ck_assert_uint_gt(members, 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_set_is_cooked_in_storage);
    tcase_add_test(tests, a_sets_name_never_grows_or_leaves_its_folder);
}
