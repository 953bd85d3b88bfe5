// Filters a picture through OpenCV's OpenCL kernels, and prints a hash of each result. With any argument it is a
// benchmark: all of the filters, ten times each, at 1080p.

#include <opencv2/imgproc.hpp>

#include <functional>
#include <iostream>
#include <span>

namespace {

cv::UMat noise(cv::Size size, int type)
{
    cv::Mat pixels(size, type);
    cv::RNG(type + 1).fill(pixels, cv::RNG::NORMAL, 100, 30);
    cv::UMat picture;
    pixels.copyTo(picture);
    return picture;
}

void show(std::string_view name, const cv::UMat& result)
{
    const auto pixels = result.getMat(cv::ACCESS_READ).clone();
    const std::string_view bytes(pixels.ptr<char>(), pixels.total() * pixels.elemSize());
    std::cout << name << ' ' << std::hash<std::string_view>()(bytes) << '\n';
}

} // namespace

int main(int argc, char** /*argv*/)
{
    const bool isBenchmark = argc > 1;
    const auto size = isBenchmark ? cv::Size(1920, 1080) : cv::Size(160, 96);
    const auto grey = noise(size, CV_8UC1);
    const auto colour = noise(size, CV_8UC3);
    const auto scene = noise({320, 240}, CV_8UC1);
    const auto patch = noise({12, 12}, CV_8UC1);
    const auto rotation = cv::getRotationMatrix2D({900, 500}, 20, 1);
    const auto clahe = cv::createCLAHE();
    cv::UMat result;
    const std::vector<std::pair<std::string_view, std::function<void()>>> filters{
        {"equalized", [&] { cv::equalizeHist(grey, result); }},
        {"halved", [&] { cv::pyrDown(isBenchmark ? colour : grey, result); }},
        {"summed", [&] { cv::integral(grey, result); }},
        {"gaussian", [&] { cv::GaussianBlur(colour, result, {9, 9}, 2); }},
        {"median", [&] { cv::medianBlur(grey, result, 5); }},
        {"bilateral", [&] { cv::bilateralFilter(grey, result, 7, 30, 3); }},
        {"sobel", [&] { cv::Sobel(grey, result, CV_16S, 1, 0); }},
        {"canny", [&] { cv::Canny(grey, result, 80, 200); }},
        {"clahe", [&] { clahe->apply(grey, result); }},
        {"resized", [&] { cv::resize(colour, result, {1280, 720}, 0, 0, cv::INTER_AREA); }},
        {"rotated", [&] { cv::warpAffine(colour, result, rotation, size); }},
        {"lab", [&] { cv::cvtColor(colour, result, cv::COLOR_BGR2Lab); }},
        {"eroded", [&] { cv::erode(grey, result, cv::Mat::ones(7, 7, CV_8U)); }},
        {"box", [&] { cv::blur(grey, result, {11, 11}); }},
        {"matched", [&] { cv::matchTemplate(scene, patch, result, cv::TM_SQDIFF); }}};

    for (const auto& [name, filter] : std::span(filters).first(isBenchmark ? filters.size() : 3)) {
        for (int time = 0; time < (isBenchmark ? 10 : 1); ++time)
            filter();
        show(name, result);
    }
}
