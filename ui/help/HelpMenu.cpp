#include "ui/help/HelpMenu.h"

#include "ui/help/DoctorWindow.h"
#include "ui/help/ManualWindow.h"

#include <QtWidgets>

namespace leash::ui {

HelpMenu::HelpMenu(QWidget* window, const std::function<QString()>& topic)
    : QMenu(tr("&Help"), window)
{
    const auto add = [this](const char* name, const QString& text, const QList<QKeySequence>& keys, auto act) {
        auto* action = makeAction(this, name, text, keys);
        connect(action, &QAction::triggered, this, std::move(act));
        addAction(action);
    };
    add("manual", tr("&Manual"), {Qt::Key_F1}, [this, topic] { showManual(topic()); });
    add("keys", tr("&Keys"), {tr("Ctrl+F1")}, [this] { showManual("window.md#keys"); });
    add("doctor", tr("&Doctor: check this machine"), {}, [this, window] {
        m_doctor = m_doctor ? m_doctor : new DoctorWindow(window);
        m_doctor->examine();
    });
    addSeparator();
    add("about", tr("&About GPU Leash"), {}, [window] {
        QMessageBox::about(
            window, tr("About GPU Leash"),
            tr("GPU Leash %1\n\nOne cap for GPU compute: OpenCL, Vulkan, CUDA and HIP. OpenCL is cut the finest, "
               "inside its loops if need be. Jobs go on after this window is closed.\n\nGPL-3.0-or-later")
                .arg(GPULEASH_VERSION));
    });
}

void HelpMenu::showManual(const QString& link)
{
    m_manual = m_manual ? m_manual : new ManualWindow(parentWidget());
    m_manual->display(link);
}

} // namespace leash::ui
