#pragma once

#include "core/base/Files.h"
#include "core/jobs/file/Shape.h"

/// Pictures as data files. A pixel is a `uchar4`, a `uchar3`, a grey `uchar`, or the four channels of an image, where
/// a float goes from 0 to 1. With the shape [rows, columns, 3] or [rows, columns, 4], it is that many `uchar`s.
namespace leash {

bool hasPngEnding(const fs::path& path);

/// Whether a buffer of this type has pixels, as every image has.
bool isPixelType(const DataType& type);

/// For a buffer and the file that it is read from or saved to. Throws if that is a PNG and the buffer has no pixels.
void checkSuitsPng(const fs::path& path, const DataType& type);

/// Throws if the file's ending is that of another kind of picture, which would pass for raw bytes.
void refuseOtherPictures(const fs::path& path);

/// For a file that is about to be read as raw bytes. Throws if it is a PNG, unless its ending says that this is meant.
void refuseMisnamedPng(const fs::path& path, std::string_view bytes);

/// Rows and columns, found without reading the pixels.
Shape shapeOfPng(const fs::path& path);

/// The samples as they are stored, in 8 bits, whatever the file says of gamma. `wanted` may be empty.
ShapedArray readPng(const fs::path& path, const DataType& type, const Shape& wanted);

void checkCanSavePng(const fs::path& path, const DataType& type, const Shape& shape);
void writePng(StagedFile& file, const Array& array, const Shape& shape);

} // namespace leash
