#include "ui/device/TopBar.h"

#include "ui/base/Widgets.h"
#include "ui/device/CapControl.h"
#include "ui/device/LimitFields.h"

#include <QtWidgets>

namespace leash::ui {

TopBar::TopBar(Monitor& monitor, JobModel& jobs)
    : m_monitor(monitor)
    , m_jobs(jobs)
    , m_devices(new QComboBox)
    , m_cap(new CapControl("cap"))
    , m_pauseAll(makeAction(this, "pauseAll", tr("Pause &all"), {tr("Ctrl+Shift+P")}))
{
    m_devices->setAccessibleName(tr("Device"));
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_devices->setMinimumContentsLength(12);
    m_pauseAll->setToolTip(
        tr("Pause or resume every job (%1)").arg(m_pauseAll->shortcut().toString(QKeySequence::NativeText)));
    auto* title = Label::heading(tr("&Device"));
    title->setBuddy(m_devices);
    auto* pauseAll = buttonFor(m_pauseAll);
    pauseAll->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Resume all")) + 24);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(title);
    row->addWidget(m_devices, 2);
    row->addSpacing(12);
    row->addWidget(m_capControls = makeCapControls(), 5);
    row->addSpacing(12);
    row->addWidget(pauseAll);

    connect(m_devices, &QComboBox::activated, this, &TopBar::chooseEntry);
    connect(m_pauseAll, &QAction::triggered, this, [this] { m_jobs.setAllPaused(!m_jobs.areAllPaused()); });
    connect(&monitor, &Monitor::deviceChanged, this, &TopBar::showDevices);
    connect(&monitor, &Monitor::capChanged, this, &TopBar::showCap);
    connect(&monitor, &Monitor::collected, this, &TopBar::showCap);
    connect(&jobs, &JobModel::refreshed, this, &TopBar::showJobs);
    showDevices();
    showJobs();
}

QWidget* TopBar::makeCapControls()
{
    m_cap->addShortcuts();
    auto* title = Label::heading(tr("&Cap"));
    title->setBuddy(m_cap);

    auto* controls = new QWidget;
    auto* row = new QHBoxLayout(controls);
    row->setContentsMargins({});
    row->addWidget(title);
    row->addWidget(m_cap, 1);
    row->addWidget(makeLimitsButton());
    connect(m_cap, &CapControl::dragged, &m_monitor, &Monitor::applyCap);
    connect(m_cap, &CapControl::chosen, &m_monitor, &Monitor::setCap);
    return controls;
}

QWidget* TopBar::makeLimitsButton()
{
    auto* button = new QPushButton(tr("L&imits"));
    button->setToolTip(tr("The floor of the automatic cap, and ceilings for temperature and power"));
    button->setMenu(new QMenu(button));
    auto* fields = new QWidgetAction(button);
    fields->setDefaultWidget(new LimitFields(m_monitor));
    button->menu()->addAction(fields);
    connect(button->menu(), &QMenu::aboutToShow, fields->defaultWidget(), qOverload<>(&QWidget::setFocus));
    return button;
}

void TopBar::chooseEntry(int entry)
{
    if (entry < std::ssize(m_monitor.devices()))
        m_monitor.choose(entry);
    else
        m_monitor.chooseCard(m_devices->itemData(entry).toString().toStdString());
}

void TopBar::showDevices()
{
    const auto* device = m_monitor.device();
    const auto* watched = m_monitor.watched();
    m_devices->setEnabled(watched != nullptr);
    m_capControls->setEnabled(device != nullptr);
    m_devices->clear();
    if (!watched) {
        m_devices->addItem(m_monitor.isSearching() ? tr("Looking for devices…") : tr("No device"));
        return;
    }
    // One card can appear under two platforms.
    for (const auto& each : m_monitor.devices()) {
        const bool isAmbiguous = std::ranges::count(m_monitor.devices(), each.name, &DeviceInfo::name) > 1;
        m_devices->addItem(isAmbiguous ? Monitor::nameOf(each) : qtText(each.name));
    }
    for (const auto& [key, hardware] : m_monitor.hardware()) {
        if (!hardware.hasOpenCl())
            m_devices->addItem(tr("%1 (no driver for computing)").arg(qtText(hardware.card->name)), qtText(key));
    }
    m_devices->setCurrentIndex(device ? static_cast<int>(device->index) : m_devices->findData(qtText(watched->key)));
    m_devices->setToolTip(device ? plainToolTip(Monitor::nameOf(*device))
                                 : tr("It can be watched, but runs no jobs; see gpuleash doctor"));
    showCap();
}

void TopBar::showCap()
{
    if (const auto* watched = m_monitor.watched())
        m_cap->display(watched->cap, watched->inForce);
}

void TopBar::showJobs()
{
    m_pauseAll->setEnabled(m_jobs.hasLiveJobs());
    m_pauseAll->setText(m_jobs.areAllPaused() ? tr("Resume &all") : tr("Pause &all"));
}

} // namespace leash::ui
