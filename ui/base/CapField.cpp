#include "ui/base/CapField.h"

#include <QtWidgets>

namespace leash::ui {

CapField::CapField(const QString& prefix)
    : m_percent(new QSpinBox)
    , m_auto(new QCheckBox(tr("Auto")))
{
    m_percent->setObjectName(prefix + "Cap");
    m_percent->setAccessibleName(tr("Its own cap"));
    m_percent->setRange(0, 99);
    m_percent->setSuffix(" %");
    m_percent->setSpecialValueText(tr("off"));
    m_percent->setToolTip(tr("A limit for it alone, on top of the device cap"));
    m_auto->setObjectName(prefix + "Auto");
    m_auto->setToolTip(tr("It yields whenever others want the device"));
    connect(m_auto, &QCheckBox::toggled, m_percent, &QWidget::setDisabled);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(m_percent, 1);
    row->addWidget(m_auto);
    setFocusProxy(m_percent);
}

Cap CapField::cap() const
{
    return m_auto->isChecked()    ? Cap::automatic()
        : m_percent->value() == 0 ? Cap::off()
                                  : Cap::nearest(m_percent->value());
}

void CapField::setCap(Cap cap)
{
    m_auto->setChecked(cap.isAuto());
    m_percent->setValue(cap.isOff() || cap.isAuto() ? 0 : qRound(cap.percent()));
}

QWidgetList CapField::tabOrder() const
{
    return {m_percent, m_auto};
}

} // namespace leash::ui
