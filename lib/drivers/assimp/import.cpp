/* Runs assimp's C++ importer, with a file system that is an array in memory. */
#include "drivers/assimp/import.h"

#include <lumina/math.h>

#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <algorithm>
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

lum_vec3 direction(const aiVector3D &from, const aiVector3D &to)
{
    return lum_vec3_normalize({ to.x - from.x, to.y - from.y, to.z - from.z });
}

/* The corner whose angles to the diagonal add up to more than half a turn, or else the first. */
unsigned concave_corner(const aiMesh &mesh, const aiFace &quad)
{
    for (unsigned corner = 0; corner < 4; corner++) {
        const auto toward = [&](unsigned step) {
            return direction(mesh.mVertices[quad.mIndices[corner]], mesh.mVertices[quad.mIndices[(corner + step) % 4]]);
        };
        if (lum_vec3_dot(lum_vec3_add(toward(1), toward(3)), toward(2)) < 0)
            return corner;
    }
    return 0;
}

void set_triangle(aiFace &face, const aiFace &quad, unsigned first, unsigned second)
{
    face.mIndices = new unsigned[3]{ quad.mIndices[first], quad.mIndices[second % 4], quad.mIndices[(second + 1) % 4] };
    face.mNumIndices = 3;
}

/* assimp would choose the diagonal with the math library, whose last bit decides where three corners are in a line. */
void split_quads(aiMesh &mesh)
{
    const aiFace *const begin = mesh.mFaces, *const end = begin + mesh.mNumFaces;
    const auto quads = unsigned(std::count_if(begin, end, [](const aiFace &face) { return face.mNumIndices == 4; }));
    if (!quads)
        return;
    auto faces = std::make_unique<aiFace[]>(mesh.mNumFaces + quads);
    aiFace *next = faces.get();
    for (const aiFace *face = begin; face < end; face++) {
        if (face->mNumIndices == 4) {
            const unsigned corner = concave_corner(mesh, *face);
            set_triangle(*next++, *face, corner, corner + 1);
            set_triangle(*next++, *face, corner, corner + 2);
        } else {
            *next++ = *face;
        }
    }
    mesh.mPrimitiveTypes |= aiPrimitiveType_TRIANGLE;
    if (std::none_of(begin, end, [](const aiFace &face) { return face.mNumIndices > 4; }))
        mesh.mPrimitiveTypes &= ~unsigned(aiPrimitiveType_POLYGON);
    delete[] mesh.mFaces;
    mesh.mFaces = faces.release();
    mesh.mNumFaces += quads;
}

} // namespace

lum_import *lum_import_run(const lum_import_file *files, size_t count, bool is_obj)
{
    const char *name = is_obj ? "the model.obj" : "the model.gltf";
    try {
        auto import = std::make_unique<lum_import>();
        Assimp::Importer &importer = import->importer;
        importer.SetIOHandler(new Files(files, count, name, is_obj));
        importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, sharpest_smooth_edge);
        const aiScene *scene = importer.ReadFile(name, 0);
        if (scene && is_obj) {
            for (unsigned i = 0; i < scene->mNumMeshes; i++)
                split_quads(*scene->mMeshes[i]);
            importer.ApplyPostProcessing(aiProcess_Triangulate | aiProcess_GenSmoothNormals |
                                         aiProcess_JoinIdenticalVertices);
        }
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
