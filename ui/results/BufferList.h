#pragma once

#include "core/jobs/results/KeptResults.h"

#include <QListWidget>

namespace leash::ui {

/// A card for each buffer with what its numbers come to, and a last one for what the job printed.
class BufferList : public QListWidget {
public:
    BufferList();

    void display(const std::vector<KeptBuffer>& buffers, std::uint64_t printedBytes);
};

/// At most six significant digits, but all those of an integer.
QString shortText(Number number);

} // namespace leash::ui
