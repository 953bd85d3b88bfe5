#include "ui/help/DoctorWindow.h"

#include "core/programs/always/Places.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

class VerdictHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override
    {
        QTextCharFormat bold;
        bold.setFontWeight(QFont::Bold);
        if (!text.startsWith(' '))
            setFormat(0, static_cast<int>(text.size()), bold);
        for (const auto& [verdict, tone] : {std::pair<QString, Tone>{"  ok ", Tone::Good},
                                            {"  note ", Tone::Muted},
                                            {"  warning ", Tone::Limit},
                                            {"  fault ", Tone::Bad}}) {
            bold.setForeground(colorOf(tone, QApplication::palette()));
            if (text.startsWith(verdict))
                setFormat(0, static_cast<int>(verdict.size()), bold);
        }
    }
};

} // namespace

DoctorWindow::DoctorWindow(QWidget* parent)
    : QDialog(parent)
    , m_report(new QPlainTextEdit)
    , m_status(new Label({}, Tone::Muted))
    , m_again(new QPushButton(tr("Check &again")))
{
    setWindowTitle(tr("What works on this machine"));
    resize(QSize(980, 520).boundedTo(screen()->availableSize() * 0.88));
    m_report->setObjectName("doctorReport");
    m_report->setAccessibleName(windowTitle());
    m_report->setReadOnly(true);
    m_report->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    new VerdictHighlighter(m_report->document());
    m_status->setObjectName("doctorStatus");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(m_again, QDialogButtonBox::ActionRole);
    const auto* copy = buttons->addButton(tr("C&opy"), QDialogButtonBox::ActionRole);
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_status, 1);
    footer->addWidget(buttons);
    auto* column = new QVBoxLayout(this);
    column->addWidget(m_report);
    column->addLayout(footer);

    m_doctor.setProcessChannelMode(QProcess::MergedChannels);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_again, &QPushButton::clicked, this, &DoctorWindow::examine);
    connect(copy, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(m_report->toPlainText()); });
    connect(&m_doctor, &QProcess::readyRead, this, [this] {
        while (m_doctor.canReadLine())
            m_report->appendPlainText(QString::fromUtf8(m_doctor.readLine()).chopped(1));
    });
    connect(&m_doctor, &QProcess::finished, this, &DoctorWindow::conclude);
    connect(&m_doctor, &QProcess::errorOccurred, this, [this] {
        m_report->appendPlainText(tr("%1: %2").arg(m_doctor.program(), m_doctor.errorString()));
        conclude();
    });
}

DoctorWindow::~DoctorWindow()
{
    m_doctor.disconnect(this);
    m_doctor.kill();
    m_doctor.waitForFinished();
}

void DoctorWindow::examine()
{
    show();
    raise();
    activateWindow();
    if (m_doctor.state() != QProcess::NotRunning)
        return;
    m_report->clear();
    m_status->setText(tr("Checking, which runs a small kernel on each device…"));
    m_again->setEnabled(false);
    m_doctor.start(qtText(always::gpuleashProgram().string()), {"doctor"});
}

void DoctorWindow::conclude()
{
    m_status->setText(tr("In a terminal, gpuleash doctor says the same."));
    m_again->setEnabled(true);
}

} // namespace leash::ui
