#pragma once

#include "core/cap/ledger/Cap.h"

#include <QWidget>

class QCheckBox;
class QSpinBox;

namespace leash::ui {

/// A job's own cap in a form: off, a percentage, or auto.
class CapField : public QWidget {
    Q_OBJECT

public:
    /// Its parts are named `prefix` and then "Cap" or "Auto".
    explicit CapField(const QString& prefix);

    Cap cap() const;
    void setCap(Cap cap);
    QWidgetList tabOrder() const;

private:
    QSpinBox* m_percent;
    QCheckBox* m_auto;
};

} // namespace leash::ui
