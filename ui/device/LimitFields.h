#pragma once

#include "ui/device/Monitor.h"

#include <QWidget>

class QSpinBox;

namespace leash::ui {

/// The chosen device's floor and ceilings. Each takes hold as it is entered.
class LimitFields : public QWidget {
public:
    explicit LimitFields(Monitor& monitor);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QSpinBox* addField(const char* name, const QString& label, const QString& unit, int least, int most,
                       const std::function<void(CapLimits&, int)>& change);

    Monitor& m_monitor;
    QSpinBox* m_floor;
    QSpinBox* m_temperature;
    QSpinBox* m_power;
};

} // namespace leash::ui
