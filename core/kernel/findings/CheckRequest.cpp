#include "core/kernel/findings/CheckRequest.h"

#include "core/base/Json.h"
#include "core/kernel/model/KernelTool.h"

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, where, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Geometry, dimensions, global, local, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch::Buffer, identity, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contents, pattern, pieces, caveat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownLaunch, kernel.name, geometry, localIsOurs, scalars, localBytes, buffers,
                                   values, contents)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PrivateMemory, bytes, largest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckReply, findings, heaviest, privateMemory)

std::string encode(const CheckRequest& request)
{
    return pack({{"source", encode(request.source)}, {"launches", request.launches}, {"device", request.device}});
}

std::string encode(const CheckReply& reply)
{
    return pack(reply);
}

CheckRequest decodeCheckRequest(std::string_view bytes)
{
    const auto json = Json::from_msgpack(bytes);
    return {decodeRequest(json.at("source").get<std::string>()), json.at("launches").get<std::vector<KnownLaunch>>(),
            json.at("device").get<DeviceInfo>()};
}

CheckReply decodeCheckReply(std::string_view bytes)
{
    return Json::from_msgpack(bytes).get<CheckReply>();
}

} // namespace leash
