#pragma once

#include "core/kernel/model/Finding.h"

#include <QListWidget>

namespace leash::ui {

/// One line for each finding, errors first. It takes only the room that they need.
class FindingList : public QListWidget {
    Q_OBJECT

public:
    FindingList();

    void display(std::vector<Finding> findings);
    const std::vector<Finding>& findings() const { return m_findings; }

    /// Goes round from the last to the first.
    void chooseNext();

signals:
    void chosen(const leash::SourceLine& where);

protected:
    void changeEvent(QEvent* event) override;

private:
    void fill();

    std::vector<Finding> m_findings;
};

} // namespace leash::ui
