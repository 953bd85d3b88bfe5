#include "ui/device/LimitFields.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

LimitFields::LimitFields(Monitor& monitor)
    : m_monitor(monitor)
{
    // Each ceiling's least value stands for none.
    const auto ceilingOf = [](const QSpinBox* field, int value) {
        return value == field->minimum() ? std::nullopt : std::optional<double>(value);
    };
    new QFormLayout(this);
    m_floor = addField("floor", tr("Never under"), " %", 1, 100,
                       [](CapLimits& limits, int value) { limits.floor = Cap::nearest(value); });
    m_temperature =
        addField("maxTemperature", tr("Temperature at most"), " °C", 19, 120,
                 [=, this](CapLimits& limits, int value) { limits.temperatureC = ceilingOf(m_temperature, value); });
    m_power = addField("maxPower", tr("Power at most"), " W", 0, 5000,
                       [=, this](CapLimits& limits, int value) { limits.powerW = ceilingOf(m_power, value); });
    for (auto* field : {m_temperature, m_power})
        field->setSpecialValueText(tr("off"));
    setFocusProxy(m_floor);
}

QSpinBox* LimitFields::addField(const char* name, const QString& label, const QString& unit, int least, int most,
                                const std::function<void(CapLimits&, int)>& change)
{
    auto* field = new QSpinBox;
    field->setObjectName(name);
    field->setRange(least, most);
    field->setSuffix(unit);
    field->setKeyboardTracking(false);
    static_cast<QFormLayout*>(layout())->addRow(label, field);
    connect(field, &QSpinBox::valueChanged, this, [this, change](int value) {
        auto limits = m_monitor.watched()->limits;
        change(limits, value);
        m_monitor.setLimits(limits);
    });
    return field;
}

void LimitFields::showEvent(QShowEvent* event)
{
    const auto& limits = m_monitor.watched()->limits;
    for (const auto& [field, value] : {std::pair{m_floor, limits.floor.percent()},
                                       {m_temperature, limits.temperatureC.value_or(0)},
                                       {m_power, limits.powerW.value_or(0)}}) {
        const QSignalBlocker blocker(field);
        field->setValue(qRound(value));
    }
    QWidget::showEvent(event);
}

} // namespace leash::ui
