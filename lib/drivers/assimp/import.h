/* Runs assimp on files that are in memory. Its C interface keeps the latest error in a global, so two threads could not
 * use that at once. */
#pragma once

#include <lumina/status.h>

#include <assimp/scene.h>

LUM_BEGIN_DECLS

typedef struct lum_import lum_import;

typedef struct lum_import_file {
    const char *bytes;
    size_t size;
} lum_import_file;

/* The first file is the model. A glTF names the others "1", "2" and so on; any material file of an OBJ is the second.
 * Returns NULL without memory. Never parks. */
lum_import *lum_import_run(const lum_import_file *files, size_t count, bool is_obj);

/* NULL after a failure, whose cause is then in `*cause`. Both last as long as the import. */
const struct aiScene *lum_import_scene(const lum_import *import, const char **cause);

/* Accepts NULL. */
void lum_import_destroy(lum_import *import);

LUM_END_DECLS
