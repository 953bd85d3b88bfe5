#include "tests/window/Window.h"
#include "ui/editor/CodeView.h"
#include "ui/launch/LaunchForm.h"

namespace leash::ui {
namespace {

constexpr auto gainKernel = R"(kernel void gain(global float *v, float by, uint n)
{
    if (get_global_id(0) < n)
        v[get_global_id(0)] *= by;
})";

class Form : public Window {
protected:
    /// What is under a field.
    testing::AssertionResult notes(const char* name, const QString& start)
    {
        const auto text = [&] { return find<QLabel>(QString(name) + " note").text(); };
        return soon([&] { return start.isEmpty() ? text().isEmpty() : text().startsWith(start); })
            ? testing::AssertionSuccess()
            : testing::AssertionFailure() << text().toStdString();
    }

    bool isOutlined(const char* name)
    {
        auto& editor = find<QWidget>(name);
        const auto beside = editor.geometry().translated(-1, 0);
        const auto color = editor.parentWidget()->grab().toImage().pixelColor(beside.left(), beside.center().y());
        return color.rgb() == colorOf(Tone::Bad, editor.palette()).rgb();
    }

    void switchTo(const fs::path& file, const char* name)
    {
        find<LaunchForm>().open(file);
        ASSERT_TRUE(soon([&] { return has(name); }));
    }

    void renameTo(const QString& name)
    {
        press(Qt::Key_F2, Qt::NoModifier);
        const QPointer dialog = &find<QInputDialog>();
        dialog->setTextValue(name);
        dialog->accept();
        ASSERT_TRUE(soon([&] { return !dialog; }));
        window().activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&window()));
    }
};

TEST_F(Form, ABufferIsFilledSavedAndCheckedWithoutToml)
{
    open(sandbox.write("gain.cl", gainKernel));
    type("n", "4");
    type("by", "3");
    unfold("v");
    choose("v.init", "A list");
    EXPECT_EQ(field("v.count"), "");
    type("v.values", "1, 2, max(n, 3), 0.5");
    type("v.save", "a \"b\"/v.csv");
    EXPECT_FALSE(find<QLineEdit>("v.tolerance").isVisible());
    type("v.expect", "3, 6.1");
    type("v.tolerance", "0.2");
    EXPECT_TRUE(notes("v.values", "= 1; 2; 4; 0.5"));
    EXPECT_TRUE(notes("v", "4 float, 16 B"));
    EXPECT_FALSE(fs::exists("a \"b\""));

    press(Qt::Key_Return);
    ASSERT_TRUE(lists("1 done")) << details().toStdString();
    EXPECT_EQ(readFile("a \"b\"/v.csv"), "3\n6\n12\n1.5\n");
    EXPECT_TRUE(soon([&] { return details().contains("as expected: v"); }));

    choose("v.init", "Random");
    EXPECT_EQ(field("v.count"), "n");
    EXPECT_EQ(find<QAbstractButton>("v").text(), "n; random; checked → v.csv");
}

TEST_F(Form, AJobFilesBufferIsShownAndLeftAsItIs)
{
    sandbox.write("gain.cl", gainKernel);
    open(sandbox.write("gain.toml",
                       "source = 'gain.cl'\nglobal = 4\n[args]\nn = 4\nby = 1\nunused = 'any words'\n"
                       "v = { shape = [2, 'n / 2'], init = 'random', seed = 7, expect = [5] }"));
    unfold("v");
    EXPECT_EQ(field("v.shape") + '|' + field("v.seed") + '|' + field("v.expect"), "2, n / 2|7|[5]");
    EXPECT_TRUE(notes("v.shape", "= 2 × 2"));
    EXPECT_TRUE(notes("unused", "= ?"));
    choose("v.init", "Zeroes");
    EXPECT_NE(copiedCommand().find("--set"), std::string::npos);
    choose("v.init", "Random");
    EXPECT_EQ(copiedCommand().find("--set"), std::string::npos) << copiedCommand();
}

TEST_F(Form, AReopenedJobKeepsItsOffset)
{
    open(sandbox.write("gain.cl", gainKernel));
    EXPECT_FALSE(has("--offset"));
    find<LaunchForm>().open(JobRequest{.file = sandbox.path() / "gain.cl", .overrides = {.offset = "2^4"}});
    ASSERT_TRUE(soon([&] { return has("--offset"); }));
    EXPECT_TRUE(notes("--offset", "= 16"));
    type("--offset", "32");
    EXPECT_NE(copiedCommand().find("--offset 32"), std::string::npos) << copiedCommand();
}

TEST_F(Form, APictureIsPickedAndSaved)
{
    QImage picture(6, 4, QImage::Format_RGBA8888);
    picture.fill(QColor(10, 20, 30, 40));
    picture.save("in.png");
    open(sandbox.write("flip.cl", "kernel void flip(global uchar4 *v) { v[get_global_id(0)].x ^= 255; }"));
    type("items", "24");
    unfold("v");
    choose("v.init", "A file");
    EXPECT_TRUE(notes("v.file", "choose a file"));
    find<QToolButton>("v.file browse").click();
    chooseFile(sandbox.path() / "in.png");
    EXPECT_EQ(field("v.file"), "in.png");
    EXPECT_TRUE(notes("v", "6 wide, 4 high"));
    find<QToolButton>("v.save browse").click();
    chooseFile(sandbox.path() / "out.png");
    trigger("run");
    ASSERT_TRUE(lists("1 done"));
    EXPECT_EQ(QImage("out.png").pixelColor(5, 3), QColor(245, 20, 30, 40));

    trigger("results");
    ASSERT_TRUE(soon([&] { return find<QListWidget>("buffers").count() > 0; }));
    trigger("saveResult");
    chooseFile(sandbox.path() / "again.png");
    EXPECT_TRUE(soon([] { return tryReadFile("again.png") == readFile("out.png"); }));
}

TEST_F(Form, FormulasShowTheirValuesAndErrorsMarkTheirFields)
{
    open(sandbox.write("gain.cl", gainKernel));
    type("n", "2^20");
    EXPECT_TRUE(notes("n", "= 1,048,576"));
    EXPECT_TRUE(notes("--global", "= 1,048,576"));
    EXPECT_TRUE(notes("by", ""));

    type("n", "m + 1");
    EXPECT_TRUE(notes("n", "'m' is not the name of a number in this form"));
    EXPECT_TRUE(soon([&] { return isOutlined("n"); }));
    EXPECT_FALSE(isOutlined("--global"));
    type("n", "100");
    type("--local", "64");
    EXPECT_TRUE(notes("--local", "the local size 64 does not divide"));
    EXPECT_FALSE(isOutlined("n"));
    type("--local", "4");

    unfold("v");
    type("v.count", "n / 3");
    EXPECT_TRUE(notes("v.count", "this comes out as 33.3"));
    find<QAbstractButton>("v").click();
    EXPECT_TRUE(notes("v", "Size: this comes out"));
    EXPECT_TRUE(soon([&] { return find<QListWidget>("findings").count() == 1; }));
    EXPECT_FALSE(find<QListWidget>("findings").item(0)->text().contains("--set"));
    find<QLineEdit>("by").setFocus();
    press(Qt::Key_Return);
    ASSERT_TRUE(soon([&] { return formErrors().startsWith("v, size: this comes out"); }));
    EXPECT_TRUE(find<QLineEdit>("v.count").hasFocus());
    EXPECT_EQ(listing(), "");
}

TEST_F(Form, ValuesAreRememberedForEachKernel)
{
    const auto gain = sandbox.write("gain.cl", gainKernel);
    const auto two = sandbox.write("two.cl", "kernel void a(int x, int onlyA) {} kernel void b(int x, int onlyB) {}");
    open(gain);
    type("by", "7");
    switchTo(two, "x");
    type("x", "2");
    choose("--kernel", "b");
    ASSERT_TRUE(soon([&] { return has("onlyB"); }));
    type("x", "3");
    window().close();

    open(gain);
    EXPECT_EQ(field("by"), "7");
    trigger("reset");
    EXPECT_EQ(field("by"), "1");
    switchTo(two, "onlyB");
    EXPECT_EQ(field("x"), "3");
    choose("--kernel", "a");
    ASSERT_TRUE(soon([&] { return has("onlyA"); }));
    EXPECT_EQ(field("x"), "2");
}

TEST_F(Form, TheFirstReleasesValuesAreKeptEvenIfHalfTyped)
{
    {
        QSettings settings(qtText((folders::config() / "window.ini").string()), QSettings::IniFormat);
        settings.setValue("job/path", qtText(sandbox.write("gain.cl", gainKernel).string()));
        settings.setValue("job/edits", QVariantMap{{"by", "2.5"}, {"v", "{ count = "}});
    }
    open();
    EXPECT_EQ(field("by") + '|' + field("v"), "2.5|{ count = ");
    EXPECT_TRUE(notes("v", "'{ count =' cannot be read"));
}

TEST_F(Form, AKernelIsRenamedWithItsTextAndValues)
{
    open();
    EXPECT_FALSE(find<QAction>("rename").isEnabled());
    press(Qt::Key_N);
    ASSERT_TRUE(soon([&] { return has("turns") && !find<CodeView>("kernel.cl").isReadOnly(); }));
    const auto first = find<LaunchForm>().path();
    type("turns", "5");
    find<CodeView>("kernel.cl").append("// mine\n");
    renameTo("a/b");
    EXPECT_TRUE(soon([&] { return formErrors().contains("slash"); }));
    sandbox.write(first.parent_path() / "taken.cl", "theirs");
    renameTo("taken");
    EXPECT_TRUE(soon([&] { return formErrors().contains("exists"); }));

    renameTo("my wave.cl");
    ASSERT_TRUE(soon([&] { return has("my wave.cl"); }));
    const auto folder = first.parent_path().parent_path() / "my wave";
    EXPECT_TRUE(readFile(folder / "my wave.cl").ends_with("// mine\n"));
    EXPECT_EQ(readFile(folder / "taken.cl"), "theirs");
    EXPECT_FALSE(fs::exists(first.parent_path()));
    EXPECT_EQ(find<QMenu>("recent").actions().size(), 1);
    EXPECT_EQ(field("turns"), "5");
    trigger("run");
    EXPECT_TRUE(soon([&] { return details().startsWith("my wave: done"); }));
}

} // namespace
} // namespace leash::ui
