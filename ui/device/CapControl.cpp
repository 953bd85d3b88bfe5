#include "ui/device/CapControl.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

CapControl::CapControl(const char* name)
    : m_slider(new QSlider(Qt::Horizontal))
    , m_number(new QSpinBox)
{
    m_slider->setRange(1, 100);
    m_slider->setAccessibleName(tr("Cap, in percent"));
    m_slider->setMinimumWidth(fontMetrics().height() * 6);
    m_number->setObjectName(name);
    m_number->setRange(1, 100);
    m_number->setSuffix(" %");
    m_number->setKeyboardTracking(false);
    m_number->setAccessibleName(tr("Cap, in percent"));
    setFocusProxy(m_slider);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(m_slider, 1);
    row->addWidget(m_number);
    for (const auto cap : {Cap::nearest(25), Cap::nearest(50), Cap::nearest(75), Cap::off(), Cap::automatic()}) {
        auto* action = makeAction(this, "preset", capitalized(qtText(cap.word())), {});
        action->setCheckable(true);
        action->setToolTip(cap.isAuto() ? tr("Take the whole device, and yield whenever others want it")
                                        : tr("Cap %1").arg(qtText(cap.text())));
        m_presets.emplace_back(cap, action);
        auto* button = buttonFor(action);
        button->setAccessibleName(tr("Cap %1").arg(qtText(cap.text())));
        row->addWidget(button);
        connect(action, &QAction::triggered, this, [this, cap] { choose(cap); });
    }

    connect(m_slider, &QSlider::valueChanged, this, [this](int percent) { choose(Cap::nearest(percent)); });
    connect(m_slider, &QSlider::sliderReleased, this, [this] { emit chosen(m_setting); });
    connect(m_number, &QSpinBox::valueChanged, this, [this](int percent) { choose(Cap::nearest(percent)); });
    display(Cap::initial(), {Cap::initial()});
}

void CapControl::addShortcuts()
{
    for (int number = 1; const auto& [cap, action] : m_presets) {
        action->setShortcut(QString("Alt+%1").arg(number++));
        action->setToolTip(
            QString("%1 (%2)").arg(action->toolTip(), action->shortcut().toString(QKeySequence::NativeText)));
    }
}

void CapControl::choose(Cap cap)
{
    display(cap, {cap});
    if (m_slider->isSliderDown())
        emit dragged(cap);
    else
        emit chosen(cap);
}

void CapControl::display(Cap setting, CapInForce inForce)
{
    const bool isNew = std::exchange(m_setting, setting) != setting;
    const int percent = qRound((setting.isAuto() ? inForce.cap : setting).percent());
    const QSignalBlocker sliderBlocker(m_slider);
    const QSignalBlocker numberBlocker(m_number);
    // Neither is taken out of the user's hands.
    if (!m_slider->isSliderDown())
        m_slider->setValue(percent);
    if (percent != m_number->value()
        && (isNew || !m_number->hasFocus() || m_number->cleanText().toInt() == m_number->value()))
        m_number->setValue(percent);
    for (const auto& [preset, action] : m_presets)
        action->setChecked(preset == setting);
}

} // namespace leash::ui
