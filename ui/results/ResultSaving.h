#pragma once

#include "core/jobs/results/KeptResults.h"

class QImage;

/// These take a while, and throw what goes wrong.
namespace leash::ui {

void savePicture(const QImage& image, const fs::path& path);

/// As a job's `save` would, with the buffer's width as its shape.
void saveBuffer(const KeptBuffer& buffer, const fs::path& path);

} // namespace leash::ui
