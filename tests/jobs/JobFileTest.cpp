#include "core/base/PciAddress.h"
#include "core/jobs/file/DataFile.h"
#include "core/jobs/file/Plan.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

namespace leash {
namespace {

using testing::HasSubstr;

struct JobFileTest : testing::Test, test::Sandbox {
    /// For `kernel void k(global float *v, uint n)`.
    Plan plan(const std::string& toml, const Overrides& overrides = {}) const
    {
        write("k.cl", "");
        const Signature kernel{.name = "k",
                               .parameters = {{"v", ParameterKind::Buffer, DataType::of(Scalar::Float)},
                                              {"n", ParameterKind::Value, DataType::of(Scalar::UInt)}}};
        const DeviceInfo device{.memoryBytes = 1 << 30,
                                .largestBuffer = 1 << 28,
                                .largestGroup = 256,
                                .largestGroupSides = {256, 256, 256}};
        return makePlan(JobFile::load(write("j.toml", "source = 'k.cl'\n" + toml), overrides), {kernel}, device,
                        path());
    }

    std::vector<Number> read(const std::string& name, std::string_view contents, Scalar scalar = Scalar::Float) const
    {
        const auto array = readDataFile(write(name, contents), DataType::of(scalar), std::nullopt);
        std::vector<Number> numbers(array.numberCount());
        for (std::size_t i = 0; i < numbers.size(); ++i)
            numbers[i] = array.at(i);
        return numbers;
    }
};

template <class Action>
std::string messageOf(const Action& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

TEST_F(JobFileTest, WorksOutExpressionsAndChoosesALocalSize)
{
    const auto made =
        plan("global = ['n * 3', 5]\n[args]\nn = 1\nside = 4\nv = { count = 'side ^ 2' }", {.settings = {"n=side*8"}});
    EXPECT_EQ(made.steps[0].geometry.global, (Size3{96, 5, 1}));
    EXPECT_EQ(made.steps[0].geometry.local, (Size3{96, 1, 1}));
    EXPECT_EQ(made.memories[0].count, 16);
}

TEST_F(JobFileTest, NamesTheLineAndTheCause)
{
    const std::string arguments = "\n[args]\nn = 1\nv = { count = 4 }";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"globl = 4" + arguments, "j.toml:2: globl"},
        {"global = 'n / 3'" + arguments, "must be a whole number"},
        {"global = 'm'" + arguments, "'m' is not a scalar"},
        {"global = 1024\nlocal = 12" + arguments, "a local size of 8, or a global size of 1032"},
        {"global = 4\n[args]\nn = -1\nv = { count = 4 }", "j.toml:4: args.n: -1 does not fit uint"},
        {"global = 4\n[args]\nn = 'n + 1'\nv = { count = 4 }", "depends on itself"},
        {"global = 4\n[args]\nn = 1\nv = { count = 1e12 }", "make it smaller"},
        {"global = 4\n[args]\nn = 1\nv = { count = 4, values = [1] }", "need 4"},
        {"global = 4\n[args]\nn = 1\nv = { file = 'gone.csv' }", "args.v.file: cannot read"},
        {"global = 4\n[args]\ns = { normalized = 'true' }", "args.s.normalized: this must be true or false"},
        {"global = 4\n[args]\nn = 1", "needs 'v'"}};
    for (const auto& test : cases)
        EXPECT_THAT(messageOf([&] { plan(test.first); }), HasSubstr(test.second));
}

TEST_F(JobFileTest, ReadsCsvAsSpreadsheetsSaveIt)
{
    const std::vector<Number> wanted{1.5, 2, 3, 4};
    EXPECT_EQ(read("a.csv", "1.5,2\n3,4"), wanted);
    EXPECT_EQ(read("a.CSV", "\xEF\xBB\xBFx;y\r\n1,5;2\r\n\r\n\"3\";4;\r\n"), wanted);
    EXPECT_THAT(messageOf([&] { read("a.csv", "1,5\n2,5\n"); }), HasSubstr("decimal commas"));
    EXPECT_THAT(messageOf([&] { read("a.csv", "1\nx\n"); }), HasSubstr("a.csv:2"));
    for (const auto* missing : {"x\nN/A\n2\n", "x\n#DIV/0!\n2\n", "1\n\n2\n"})
        EXPECT_THAT(messageOf([&] { read("a.csv", missing); }), HasSubstr("a.csv:2"));
    EXPECT_EQ(read("a.csv", "18446744073709551615", Scalar::ULong)[0], 18446744073709551615ULL);
}

TEST_F(JobFileTest, RefusesCsvWhoseNumbersWouldShift)
{
    const auto expectRefusal = [&](std::initializer_list<std::string> files, const char* words) {
        for (const auto& file : files)
            EXPECT_THAT(messageOf([&] { read("a.csv", file); }), HasSubstr(words)) << file;
    };
    expectRefusal({"\"a\",\"b\"\n\"1\",1.5,2\n\"2\",3,4\n", "a;b\n7;1,5;2\n3;3;4\n", "x\n0,1.5\n1,2.5\n",
                   "\"mean value\"\t\"b\"\n5\t1\t2\n", "mean value\n1,1.5\n2,2.5\n", "\"4\",1.5\n\"9\",2.5\n",
                   ",x\n0,1.5\n", "\"\",\"x\"\n\"1\",1.5\n", "Unnamed: 0,x\n0,1.5\n"},
                  "numbers the rows");
    expectRefusal({"0,1\n1.5,2.5\n", "0\n1.5\n2.0\n", "\"1\",\"2\"\n1.5,3\n"}, "numbers the columns");
    for (const std::string missing : {"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "None", "NaT", "#DIV/0!", "#NAME?",
                                      "Err:502", "NA_real_", "-", ".", "?", "\"\"", ""})
        expectRefusal({missing + "\n1\n2\n", fmt::format("{0},{0}\n1.5,2\n", missing), missing + ",1.5\n1,2\n"},
                      "a.csv:1");
    expectRefusal({"about 1.5\n2\n", "１\n2\n"}, "a.csv:1");
    expectRefusal({"x,y\n1,\n2,\n", "x,y\n,\n1.5,2\n", "1.5,2\n,\n3,4\n", "1\n\"\"\n"}, "a.csv:2");
}

TEST_F(JobFileTest, ReadsCsvThatOnlyLooksShifted)
{
    const std::vector<Number> wanted{0, 1.5, 7, 4};
    for (const auto* file : {"Run of May\n0,1.5\n7,4\n", "Title,\n0,1.5\n7,4\n", "Title\n\n0,1.5\n7,4\n,\n",
                             ",\nNa,K\n\"0\",\"1.5\"\n\"7\",\"4\"\n", "Na\n0\n1.5\n7\n4\n", "0\n1.5\n7\n4\n"})
        EXPECT_EQ(read("a.csv", file), wanted) << file;
    EXPECT_EQ(readDataFile(write("a.csv", "Title\n0,1.5\n7,4\n"), DataType::of(Scalar::Float), 4).at(3), 4);
}

TEST_F(JobFileTest, ExplainsRawBytesThatLackThePadding)
{
    const auto messageFor = [&](std::size_t bytes, std::optional<std::uint64_t> count) {
        return messageOf(
            [&] { readDataFile(write("a.bin", std::string(bytes, 0)), DataType::of(Scalar::Float, 3), count); });
    };
    EXPECT_THAT(
        messageFor(60, std::nullopt),
        HasSubstr("float3 takes 16 bytes, 4 of them padding (4 from byte 12), and the file would hold 5 records"));
    EXPECT_THAT(messageFor(48, 4), HasSubstr("4 records of 12 bytes"));
    EXPECT_EQ(messageFor(48, 3), "no error");
}

TEST_F(JobFileTest, ConvertsNpyExactlyOrRefuses)
{
    const auto npyOf = [&](Number number) {
        Array array(DataType::of(Scalar::Double, 3), 1);
        array.set(2, number);
        StagedFile file("d.npy");
        writeDataFile(file, "d.npy", array);
        file.commit();
        return readFile("d.npy");
    };
    EXPECT_EQ(read("a.npy", npyOf(0.25)), (std::vector<Number>{0, 0, 0.25}));
    EXPECT_THAT(messageOf([&] { read("a.npy", npyOf(0.1)); }), HasSubstr("would change as float"));
    EXPECT_THAT(messageOf([&] { read("a.npy", npyOf(1) + "x"); }), HasSubstr("header promises"));
}

TEST_F(JobFileTest, AShapeGivesTheCountAndTravelsInNpyFiles)
{
    const auto memoryOf = [&](const std::string& table) {
        return plan("global = 1\n[args]\nn = 2\nv = " + table).memories[0];
    };
    const auto shaped = memoryOf("{ shape = ['n', 'n + 1'] }");
    EXPECT_EQ(shaped.shape, (Shape{2, 3}));
    EXPECT_EQ(shaped.count, 6);
    EXPECT_EQ(memoryOf("{ count = 6 }").shape, Shape{});
    EXPECT_THAT(messageOf([&] { memoryOf("{ shape = [2, 3], count = 5 }"); }), HasSubstr("makes 6 elements"));

    const auto save = [](const DataType& type) {
        StagedFile file("m.npy");
        writeDataFile(file, "m.npy", Array(type, 6), {2, 3});
        file.commit();
    };
    save(shaped.type);
    EXPECT_THAT(readFile("m.npy"), HasSubstr("'shape': (2, 3)"));
    EXPECT_EQ(memoryOf("{ file = 'm.npy' }").shape, (Shape{2, 3}));
    EXPECT_THAT(messageOf([&] { memoryOf("{ file = 'm.npy', shape = [3, 2] }"); }), HasSubstr("the shape [2, 3]"));

    save(DataType::of(Scalar::Float, 4));
    EXPECT_EQ(memoryOf("{ file = 'm.npy' }").shape, (Shape{2, 3, 4}));
    EXPECT_EQ(readDataFile("m.npy", DataType::of(Scalar::Float, 4), std::nullopt).shape, (Shape{2, 3}));
}

TEST(Array, RandomNumbersAreThoseOfSplitMix64)
{
    Array array(DataType::of(Scalar::ULong), 1);
    array.randomise(0);
    EXPECT_EQ(array.at(0), 0xE220A8397B1DCDAFULL);
}

TEST(Expectation, ToleranceIsInclusive)
{
    Array array(DataType::of(Scalar::Float), 1);
    array.set(0, 1.1);
    EXPECT_EQ((Expectation{Number{1}, 0.1}.verify(array).wrong), 0);
    EXPECT_GT((Expectation{Number{1}, 0.0999}.verify(array).wrong), 0);
}

TEST(PciAddress, AmdBusNumbersAreUnsigned)
{
    AmdTopology topology{1};
    topology[21] = 0xc1;
    EXPECT_EQ(pciAddress(locationOf(topology).value(), "/nonexistent"), "0000:c1:00.0");
}

} // namespace
} // namespace leash
