// Filters a picture through OpenCV's OpenCL kernels, and prints a hash of each result.

#include <opencv2/imgproc.hpp>

#include <iostream>

namespace {

void show(std::string_view name, const cv::UMat& result)
{
    const auto pixels = result.getMat(cv::ACCESS_READ).clone();
    const std::string_view bytes(pixels.ptr<char>(), pixels.total() * pixels.elemSize());
    std::cout << name << ' ' << std::hash<std::string_view>()(bytes) << '\n';
}

} // namespace

int main()
{
    cv::Mat noise(96, 160, CV_8UC1);
    cv::RNG(1).fill(noise, cv::RNG::NORMAL, 100, 30);
    const auto picture = noise.getUMat(cv::ACCESS_READ);
    cv::UMat result;
    cv::equalizeHist(picture, result);
    show("equalized", result);
    cv::pyrDown(picture, result);
    show("halved", result);
    cv::integral(picture, result);
    show("summed", result);
}
