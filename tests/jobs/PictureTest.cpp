#include "core/base/Error.h"
#include "core/jobs/file/DataFile.h"
#include "tests/support/JobTest.h"

#include <png.h>

namespace leash::test {
namespace {

constexpr int pictureWidth = 11;
constexpr int pictureHeight = 9;

struct PngKind {
    int colorType = PNG_COLOR_TYPE_RGBA;
    int depth = 8;
    bool isInterlaced = false;
    bool isLinear = false; // by its gamma chunk
};

/// Its pixels, as such a picture should be read.
std::string rgbaFor(const PngKind& kind)
{
    const bool hasColor = (kind.colorType & PNG_COLOR_MASK_COLOR) != 0;
    const bool hasAlpha = (kind.colorType & PNG_COLOR_MASK_ALPHA) != 0;
    std::string rgba;
    for (int pixel = 0; pixel < pictureWidth * pictureHeight; ++pixel) {
        for (const int sample :
             {pixel, hasColor ? 2 * pixel : pixel, hasColor ? 200 - pixel : pixel, hasAlpha ? pixel : 255})
            rgba += static_cast<char>(sample);
    }
    return rgba;
}

void savePng(const char* name, const PngKind& kind = {})
{
    const auto rgba = rgbaFor(kind);
    const bool hasPalette = kind.colorType == PNG_COLOR_TYPE_PALETTE;
    std::vector<png_color> palette;
    std::vector<png_byte> samples;
    for (std::size_t pixel = 0; pixel < rgba.size() / 4; ++pixel) {
        const auto* own = reinterpret_cast<const png_byte*>(&rgba[4 * pixel]);
        palette.push_back({own[0], own[1], own[2]});
        for (int channel = 0; channel < 4; ++channel) {
            const int mask = channel == 3 ? PNG_COLOR_MASK_ALPHA : PNG_COLOR_MASK_COLOR;
            if (channel == 0 || (!hasPalette && (kind.colorType & mask) != 0))
                samples.insert(samples.end(), kind.depth / 8, own[channel]);
        }
    }
    std::vector<png_bytep> rows(pictureHeight);
    for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] = &samples[row * samples.size() / rows.size()];

    auto* file = std::fopen(name, "wb");
    auto* png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    auto* info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, pictureWidth, pictureHeight, kind.depth, kind.colorType,
                 kind.isInterlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
    if (hasPalette)
        png_set_PLTE(png, info, palette.data(), static_cast<int>(palette.size()));
    if (kind.isLinear)
        png_set_gAMA(png, info, 1);
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
    png_destroy_write_struct(&png, &info);
    std::fclose(file);
}

ShapedArray readPixels(const char* name, const char* type = "uchar4", const Shape& shape = {})
{
    return readDataFile(name, DataType::named(type).value(), std::nullopt, shape);
}

class PictureTest : public JobTest {
protected:
    /// What is said of a job whose one buffer is this.
    std::string complaintAbout(const std::string& type, const std::string& entry) const
    {
        const auto outcome = job(makeJob("kernel void k(global " + type + " *v) {}", "global = 1\nargs.v = " + entry));
        EXPECT_EQ(outcome.status, 2) << entry;
        return outcome.errors;
    }
};

TEST_F(PictureTest, EveryKindOfPngGivesItsStoredSamples)
{
    for (const int colorType : {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_PALETTE,
                                PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA}) {
        for (int variant = 0; variant < (colorType == PNG_COLOR_TYPE_PALETTE ? 4 : 8); ++variant) {
            const PngKind kind{colorType, variant < 4 ? 8 : 16, (variant & 1) != 0, (variant & 2) != 0};
            savePng("in.PNG", kind);
            const auto read = readPixels("in.PNG");
            EXPECT_TRUE(read.bytes() == rgbaFor(kind)) << "colour type " << colorType << ", variant " << variant;
            EXPECT_EQ(read.shape, (Shape{pictureHeight, pictureWidth}));
        }
    }
}

TEST_F(PictureTest, BytesAreGreyOrChannelsByTheirShape)
{
    savePng("grey.png", {PNG_COLOR_TYPE_GRAY_ALPHA});
    EXPECT_EQ(readPixels("grey.png", "uchar").at(50), 50);
    savePng("in.png");
    EXPECT_EQ(readPixels("in.png", "uchar").at(50), 91); // of 50, 100 and 150
    EXPECT_EQ(readPixels("in.png", "uchar", {pictureHeight, pictureWidth, 3}).at(3 * 50 + 2), 150);
    EXPECT_EQ(readPixels("in.png", "uchar3").at(3 * 50 + 1), 100);
    EXPECT_THROW(readPixels("in.png", "uchar", {pictureWidth, pictureHeight}), Error);
}

TEST_F(PictureTest, APictureThatIsCutShortIsRefused)
{
    savePng("whole.png");
    const auto whole = readFile("whole.png");
    constexpr std::size_t endChunk = 12;
    for (std::size_t length = 0; length < whole.size() - endChunk; length += 7)
        EXPECT_THROW(readPixels(write("cut.png", whole.substr(0, length)).c_str()), Error) << length;
}

TEST_F(PictureTest, BuffersAndImagesAreReadSavedAndExpected)
{
    savePng("in.png");
    const auto outcome = job(makeJob(R"(kernel void k(read_only image2d_t source, write_only image2d_t copy,
    global uchar4 *same, global uchar *red)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(copy, at, read_imagef(source, at));
    red[at.y * 11 + at.x] = same[at.y * 11 + at.x].x;
})",
                                     R"(global = [11, 9]
[args]
source = { file = "in.png" }
copy = { size = [11, 9], save = "new/folder/copy.png", expect = "in.png" }
same = { file = "in.png", save = "same.png" }
red = { shape = [9, 11], save = "red.png" })"));
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.report.at("checked"), Json{"copy"});
    EXPECT_TRUE(readPixels("new/folder/copy.png").bytes() == rgbaFor({}));
    EXPECT_TRUE(readPixels("same.png").bytes() == rgbaFor({}));
    EXPECT_TRUE(readPixels("red.png").bytes() == rgbaFor({PNG_COLOR_TYPE_GRAY}));
}

TEST_F(PictureTest, WhatIsNoPictureOfOursIsRefusedByName)
{
    savePng("in.png");
    write("photo.jpg", "\xFF\xD8\xFF\xE0 and so on");
    fs::copy("photo.jpg", "photo.png");
    fs::copy("in.png", "in.dat");
    write("huge.png", readFile("in.png").replace(16, 8, std::string("\0\1\0\0\0\1\0\0", 8)));

    EXPECT_THAT(complaintAbout("uchar", "{ file = 'photo.jpg' }"), HasSubstr("JPEG pictures are not supported"));
    EXPECT_THAT(complaintAbout("uchar", "{ file = 'photo.png' }"), HasSubstr("is a JPEG picture"));
    EXPECT_THAT(complaintAbout("uchar", "{ file = 'in.dat' }"), HasSubstr("give it the ending .png"));
    EXPECT_THAT(complaintAbout("uchar", "{ file = 'huge.png' }"), HasSubstr("65536 × 65536 pixels"));
    EXPECT_THAT(complaintAbout("float", "{ file = 'in.png' }"), HasSubstr("this buffer holds float"));
    EXPECT_THAT(complaintAbout("int4", "{ shape = [2, 2], save = 'out.png' }"), HasSubstr("this buffer holds int4"));
    EXPECT_THAT(complaintAbout("uchar4", "{ count = 4, save = 'out.png' }"), HasSubstr("give the buffer a shape"));
    EXPECT_THAT(complaintAbout("uchar4", "{ shape = [2, 2], save = 'out.BMP' }"), HasSubstr("BMP pictures"));
    EXPECT_FALSE(fs::exists("out.png"));
}

} // namespace
} // namespace leash::test
