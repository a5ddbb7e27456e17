/* What the two parsers share with tree.c. */
#ifndef NMTI_MESH_IMPORT_FBX_PARSE_H
#define NMTI_MESH_IMPORT_FBX_PARSE_H

#include "mesh/import/fbx/tree.h"

#define NMTI_FBX_MAX_DEPTH 32
#define NMTI_FBX_VERSION_AT 23 /* in a binary file */

/* Both add the file's records to a tree that has only its root. */
bool nmti_fbx_parse_binary(nmti_fbx_tree *tree, nmti_bytes file);
bool nmti_fbx_parse_text(nmti_fbx_tree *tree, nmti_bytes file);

nmti_fbx_numbers nmti_fbx_binary_array(nmti_task *task, nmti_bytes array);
nmti_fbx_numbers nmti_fbx_text_array(nmti_task *task, nmti_bytes array);

static inline bool nmti_fbx_add_record(nmti_fbx_tree *tree, nmti_bytes name)
{
    nmti_fbx_record *all = nmti_reserve(tree->task, tree->records, &tree->record_capacity,
                                        tree->record_count + 1, sizeof *all);
    if (all)
        (tree->records = all)[tree->record_count++] = (nmti_fbx_record){.name = name};
    return all;
}

/* To the newest record. */
static inline bool nmti_fbx_add_value(nmti_fbx_tree *tree, nmti_fbx_value value)
{
    nmti_fbx_value *all = nmti_reserve(tree->task, tree->values, &tree->value_capacity,
                                       tree->value_count + 1, sizeof *all);
    if (!all)
        return false;
    (tree->values = all)[tree->value_count++] = value;
    tree->records[tree->record_count - 1].value_count++;
    return true;
}

static inline void nmti_fbx_end_record(nmti_fbx_tree *tree, size_t index)
{
    tree->records[index].descendant_count = tree->record_count - index - 1;
}

static inline bool nmti_fbx_damaged(nmti_task *task)
{
    return nmti_fail(task, NMT_ERR_INPUT, "is cut short or damaged; export the model again");
}

#endif
