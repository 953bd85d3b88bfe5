#pragma once

#include "core/monitor/sensors/Sensor.h"
#include "core/programs/always/Always.h"
#include "ui/base/Background.h"
#include "ui/base/ToneTable.h"

namespace leash::ui {

class AlwaysDialog;

/// The programs that always start leashed. Its actions() add, change and remove them.
class AlwaysList : public ToneTable {
    Q_OBJECT

public:
    AlwaysList();

    void reload();

    /// Asks whether the program of a running process should be among them.
    void offerFor(const ProcessUse& process, const fs::path& proc);

signals:
    void listed(const QStringList& names);
    void added();
    void failed(const QString& message);

private:
    AlwaysDialog* openDialog(const std::string& program);
    const always::Program* selectedProgram() const;
    void display(std::vector<always::Program> programs);
    void enableActions();
    void removeSelected();

    std::vector<always::Program> m_programs;
    QAction* m_change;
    QAction* m_remove;
    SerialPool m_filesThread;
};

} // namespace leash::ui
