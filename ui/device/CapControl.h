#pragma once

#include "core/cap/ledger/CapLimits.h"

#include <QWidget>

#include <vector>

class QSlider;
class QSpinBox;

namespace leash::ui {

/// A slider, a number and presets, for a cap that takes hold as it is changed.
class CapControl : public QWidget {
    Q_OBJECT

public:
    /// `name` is the objectName of its number.
    explicit CapControl(const char* name);

    /// Alt+1 and on, for the presets.
    void addShortcuts();

    /// Under `auto` the slider and the number follow the cap in force.
    void display(Cap setting, CapInForce inForce);

signals:
    void dragged(leash::Cap cap);
    void chosen(leash::Cap cap);

private:
    void choose(Cap cap);

    QSlider* m_slider;
    QSpinBox* m_number;
    std::vector<std::pair<Cap, QAction*>> m_presets;
    Cap m_setting;
};

} // namespace leash::ui
