#include "core/jobs/file/Png.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <fstream>

namespace leash {
namespace {

constexpr std::uint64_t mostPixels = 1 << 28;
constexpr std::uint64_t longestSide = 1'000'000; // libpng's own limit
constexpr std::string_view pngSignature = "\x89PNG\r\n\x1a\n";
constexpr std::size_t rgba = 4;

struct PictureFormat {
    std::string_view name;
    std::string_view endings;
    std::string_view mark; // among its first bytes
};

constexpr std::array<PictureFormat, 15> otherPictureFormats{{{"JPEG", ".jpg .jpeg .jpe .jfif", "\xFF\xD8\xFF"},
                                                             {"GIF", ".gif", "GIF8"},
                                                             {"WebP", ".webp", "WEBP"},
                                                             {"AVIF", ".avif", "ftypavif"},
                                                             {"HEIF", ".heic .heif", "ftyphei"},
                                                             {"TIFF", ".tif", "II*"},
                                                             {"TIFF", ".tiff", {"MM\0*", 4}},
                                                             {"BMP", ".bmp", "BM"},
                                                             {"OpenEXR", ".exr", "v/1\x01"},
                                                             {"Netpbm", ".ppm .pgm .pbm .pnm .pam .pfm", "P6\n"},
                                                             {"JPEG XL", ".jxl", "JXL "},
                                                             {"Radiance", ".hdr", "#?RADIANCE"},
                                                             {"Photoshop", ".psd", "8BPS"},
                                                             {"SVG", ".svg", "<svg"},
                                                             {"Targa", ".tga", "TRUEVISION"}}};

std::uint64_t bigEndianIn(std::string_view bytes, std::size_t at)
{
    return png_get_uint_32(reinterpret_cast<png_const_bytep>(&bytes[at]));
}

void checkPictureSize(const fs::path& path, std::uint64_t rows, std::uint64_t columns)
{
    if (std::max(rows, columns) > longestSide || rows * columns > mostPixels) {
        throw badInput("{} is {} × {} pixels; a picture can have {} in all and {} on a side, so use .npy",
                       path.string(), columns, rows, formatCount(mostPixels), formatCount(longestSide));
    }
}

/// Not by libpng's simplified API, which converts the samples by their gamma, where a kernel should see the numbers
/// that other programs show. In Debian 12 it also scrambles interlaced pictures of 16 bits.
class PngDecoder {
public:
    PngDecoder() = default;
    PngDecoder(const PngDecoder&) = delete;
    PngDecoder& operator=(const PngDecoder&) = delete;
    ~PngDecoder() { png_destroy_read_struct(&m_png, &m_info, nullptr); }

    /// Into rows of 8-bit RGBA. A failure jumps back here, so nothing in this function may have a destructor.
    bool decode(std::FILE* file, std::vector<png_bytep>& rows, std::size_t rowBytes)
    {
        if (setjmp(png_jmpbuf(m_png)) != 0)
            return false;
        png_init_io(m_png, file);
        png_read_info(m_png, m_info);
        png_set_expand(m_png);
        png_set_scale_16(m_png);
        png_set_gray_to_rgb(m_png);
        png_set_add_alpha(m_png, UINT8_MAX, PNG_FILLER_AFTER);
        png_set_interlace_handling(m_png);
        png_read_update_info(m_png, m_info);
        if (png_get_rowbytes(m_png, m_info) != rowBytes || png_get_image_height(m_png, m_info) != rows.size())
            png_error(m_png, "it changed while it was read");
        png_read_image(m_png, rows.data());
        return true;
    }

    const std::string& failure() const { return m_failure; }

private:
    static void fail(png_structp png, png_const_charp message)
    {
        *static_cast<std::string*>(png_get_error_ptr(png)) = message;
        png_longjmp(png, 1);
    }

    std::string m_failure;
    png_structp m_png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &m_failure, fail, [](png_structp, png_const_charp) {});
    png_infop m_info = png_create_info_struct(m_png);
};

std::string rgbaOf(const fs::path& path, std::uint64_t height, std::uint64_t width)
{
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file)
        throw systemError(fmt::format("cannot read {}", path.string()), ExitStatus::BadInput);
    std::string pixels(rgba * width * height, '\0');
    std::vector<png_bytep> rows;
    for (std::uint64_t row = 0; row < height; ++row)
        rows.push_back(reinterpret_cast<png_bytep>(&pixels[row * rgba * width]));
    if (PngDecoder decoder; !decoder.decode(file.get(), rows, rgba * width))
        throw badInput("{} is damaged or cut short ({}); save the picture again", path.string(), decoder.failure());
    return pixels;
}

/// Of a pixel, or nothing if the shape is not a picture's.
std::optional<std::size_t> channelsOf(const DataType& type, const Shape& shape)
{
    const auto components = type.components.size();
    const auto channels = shape.size() == 2 ? components : shape.size() == 3 && components == 1 ? shape[2] : 0;
    return channels == 1 || channels == 3 || channels == rgba ? std::optional(channels) : std::nullopt;
}

Number fullScaleOf(const DataType& type)
{
    return isFloating(type.components[0].scalar) ? UINT8_MAX : 1;
}

} // namespace

bool hasPngEnding(const fs::path& path)
{
    return lowercase(path.extension().string()) == ".png";
}

bool isPixelType(const DataType& type)
{
    return type.commonScalar() == Scalar::UChar && channelsOf(type, {1, 1});
}

void checkSuitsPng(const fs::path& path, const DataType& type)
{
    if (hasPngEnding(path) && !isPixelType(type)) {
        throw badInput("{}: a PNG picture goes with uchar4, grey uchar or an image, and this buffer holds {}; use "
                       "one of those, or .npy",
                       path.string(), type.name);
    }
}

void refuseOtherPictures(const fs::path& path)
{
    const auto ending = lowercase(path.extension().string());
    for (const auto& format : otherPictureFormats) {
        if (std::ranges::count(split(format.endings, ' '), ending) > 0) {
            throw badInput("{}: {} pictures are not supported; use a PNG, or the ending .bin for raw bytes",
                           path.string(), format.name);
        }
    }
}

void refuseMisnamedPng(const fs::path& path, std::string_view bytes)
{
    if (bytes.starts_with(pngSignature) && lowercase(path.extension().string()) != ".bin")
        throw badInput("{} is a PNG picture; give it the ending .png, or .bin for its raw bytes", path.string());
}

Shape shapeOfPng(const fs::path& path)
{
    std::error_code error;
    if (!fs::is_regular_file(path, error))
        throw badInput("cannot read {}: {}", path.string(), error ? error.message() : "it is not a plain file");
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw systemError(fmt::format("cannot read {}", path.string()), ExitStatus::BadInput);
    constexpr std::size_t widthAt = 16;
    std::string start(widthAt + 8, '\0');
    file.read(start.data(), std::ssize(start));
    if (!start.starts_with(pngSignature)) {
        for (const auto& format : otherPictureFormats) {
            if (start.find(format.mark) != std::string::npos)
                throw badInput("{} is a {} picture in spite of its name; convert it to PNG", path.string(),
                               format.name);
        }
        throw badInput("{} is not a PNG picture; give raw bytes the ending .bin", path.string());
    }
    if (!file || start.substr(widthAt - 4, 4) != "IHDR")
        throw badInput("{} is damaged or cut short (it has no header); save the picture again", path.string());
    Shape shape{bigEndianIn(start, widthAt + 4), bigEndianIn(start, widthAt)};
    checkPictureSize(path, shape[0], shape[1]);
    return shape;
}

ShapedArray readPng(const fs::path& path, const DataType& type, const Shape& wanted)
{
    auto shape = shapeOfPng(path);
    const auto channels = channelsOf(type, wanted.size() > 1 ? wanted : shape);
    if (!channels || (wanted.size() > 1 && !std::equal(shape.begin(), shape.end(), wanted.begin()))) {
        throw badInput("{} is {} wide and {} high, which is the shape [{}], but here it must be [{}]; make the two "
                       "agree",
                       path.string(), shape[1], shape[0], fmt::join(shape, ", "), fmt::join(wanted, ", "));
    }
    if (wanted.size() > 1)
        shape = wanted;
    auto pixels = rgbaOf(path, shape[0], shape[1]);
    if (isPixelType(type) && type.size == rgba && *channels == rgba)
        return {{type, std::move(pixels)}, shape};

    Array array(type, pixels.size() / rgba * *channels / type.components.size());
    const auto scale = fullScaleOf(type);
    for (std::uint64_t index = 0, end = array.numberCount(); index < end; ++index) {
        const auto* pixel = reinterpret_cast<const std::uint8_t*>(&pixels[index / *channels * rgba]);
        // The weights of ITU-R BT.601, as in OpenCV and Pillow.
        const int sample =
            *channels == 1 ? (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000 : pixel[index % *channels];
        array.set(index, sample / scale);
    }
    return {std::move(array), shape};
}

void checkCanSavePng(const fs::path& path, const DataType& type, const Shape& shape)
{
    if (!channelsOf(type, shape))
        throw badInput("{} needs a width and a height; give the buffer a shape of rows and columns", path.string());
    checkPictureSize(path, shape[0], shape[1]);
}

void writePng(StagedFile& file, const Array& array, const Shape& shape)
{
    const bool isPacked = isPixelType(array.type()) && array.bytes().size() == array.numberCount();
    std::string converted(isPacked ? 0 : array.numberCount(), '\0');
    const auto scale = fullScaleOf(array.type());
    for (std::size_t index = 0; index < converted.size(); ++index) {
        // As a device converts to unorm8: a NaN becomes 0.
        const auto sample = std::min<Number>(array.at(index) * scale, UINT8_MAX);
        converted[index] = static_cast<char>(sample > 0 ? std::lrint(sample) : 0);
    }

    const auto channels = channelsOf(array.type(), shape).value();
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(shape[1]),
                    .height = static_cast<png_uint_32>(shape[0])};
    image.format = channels == 1 ? PNG_FORMAT_GRAY : channels == rgba ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
    // Reading back and saving have a time limit, which thorough compression of a large picture would pass.
    constexpr std::uint64_t manyPixels = 1 << 23;
    image.flags = shape[0] * shape[1] > manyPixels ? PNG_IMAGE_FLAG_FAST : 0;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string png(size, '\0');
    if (png_image_write_to_memory(&image, png.data(), &size, 0, (isPacked ? array.bytes() : converted).data(), 0,
                                  nullptr)
        == 0)
        throw Error(ExitStatus::RunFailed, "cannot make a PNG picture: {}", image.message);
    file.write({png.data(), size});
}

} // namespace leash
