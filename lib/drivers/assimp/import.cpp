/* Runs assimp's C++ importer, with a file system that is an array in memory. */
#include "drivers/assimp/import.h"

#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <cstdlib>
#include <cstring>
#include <memory>

struct lum_import {
    Assimp::Importer importer;
};

namespace
{

constexpr float sharpest_smooth_edge = 60; /* in degrees, for an OBJ without normals */

class Files final : public Assimp::IOSystem
{
  public:
    Files(const lum_import_file *files, size_t count, const char *model, bool is_obj)
        : files(files), count(count), model(model), is_obj(is_obj)
    {
    }

    bool Exists(const char *name) const override
    {
        return index_of(name) < count;
    }

    Assimp::IOStream *Open(const char *name, const char *) override
    {
        const size_t index = index_of(name);
        if (index >= count)
            return nullptr;
        if (is_obj && index)
            count = 1; /* all its materials are in the one file, which need not be parsed again */
        return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t *>(files[index].bytes), files[index].size);
    }

    void Close(Assimp::IOStream *stream) override
    {
        delete stream;
    }

    char getOsSeparator() const override
    {
        return '/';
    }

  private:
    size_t index_of(const char *name) const
    {
        if (std::strcmp(name, model) == 0)
            return 0;
        const size_t number = is_obj ? 1 : std::strtoul(name, nullptr, 10);
        return number ? number : count;
    }

    const lum_import_file *files;
    size_t count;
    const char *model;
    bool is_obj;
};

} // namespace

lum_import *lum_import_run(const lum_import_file *files, size_t count, bool is_obj)
{
    const char *name = is_obj ? "the model.obj" : "the model.gltf";
    try {
        auto import = std::make_unique<lum_import>();
        Assimp::Importer &importer = import->importer;
        importer.SetIOHandler(new Files(files, count, name, is_obj));
        importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, sharpest_smooth_edge);
        importer.ReadFile(
            name, is_obj ? aiProcess_Triangulate | aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices : 0);
        return import.release();
    } catch (const std::exception &) {
        return nullptr;
    }
}

const aiScene *lum_import_scene(const lum_import *import, const char **cause)
{
    *cause = import->importer.GetErrorString();
    return import->importer.GetScene();
}

void lum_import_destroy(lum_import *import)
{
    delete import;
}
