#include "server/debugger/memory/buffers.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "server/debugger/memory/strided_layout.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

struct NumberType {
  std::string family;
  std::uint64_t size = 0;

  auto operator<=>(const NumberType&) const = default;
};

/// Reads a declaration such as "const @shared unsigned char x".
std::optional<NumberType> numberTypeIn(std::string_view declaration) {
  // Neither a bit field nor a template holds the number that its words name.
  if (declaration.find_first_of("*&<") != std::string_view::npos || contains(declaration, " : "))
    return std::nullopt;
  std::set<std::string> words;
  std::istringstream stream{std::string(declaration)};
  for (std::string word; stream >> word;) words.insert(word);
  const bool noSign = words.contains("unsigned") || words.contains("bool");
  if (words.contains("char") && !noSign && !words.contains("signed")) return NumberType{"char", 1};
  const std::string whole = noSign ? "uint" : "int";
  // gdb does not see through the typedefs of members.
  for (const std::uint64_t size : {1U, 2U, 4U, 8U}) {
    for (const std::string family : {"int", "uint"}) {
      const std::string name = fmt::format("{}{}_t", family, 8 * size);
      if (words.contains(name) || words.contains("std::" + name)) return NumberType{family, size};
    }
  }
  if (words.contains("float")) return NumberType{"float", 4};
  if (words.contains("double"))
    return words.contains("long") ? std::nullopt : std::optional(NumberType{"float", 8});
  if (words.contains("__nv_bfloat16")) return NumberType{"bfloat", 2};
  if (words.contains("_Float16") || words.contains("__fp16") || words.contains("__half"))
    return NumberType{"float", 2};
  if (words.contains("char") || words.contains("bool")) return NumberType{whole, 1};
  if (words.contains("short")) return NumberType{whole, 2};
  if (words.contains("long")) return NumberType{whole, 8};
  if (words.contains("int")) return NumberType{whole, 4};
  return std::nullopt;
}

/// Returns the type that all members of a struct such as `float4` share.
std::optional<NumberType> memberTypeIn(const mi::TypeDefinition& definition, int& members,
                                       std::string& path) {
  const std::string_view head = definition.head;
  const int halves = contains(head, "half2") || contains(head, "bfloat162") ? 2 : 1;
  if (contains(head, "__half") || contains(head, "__nv_bfloat16")) {
    members = halves;
    return NumberType{contains(head, "__half") ? "float" : "bfloat", 2};
  }
  std::set<std::optional<NumberType>> types;
  members = 0;
  for (const std::string_view field : definition.fields) {
    types.insert(numberTypeIn(field));
    if (members++ == 0) path += fmt::format(".{}", field.substr(field.rfind(' ') + 1));
  }
  return types.size() == 1 ? *types.begin() : std::nullopt;
}

}  // namespace

std::optional<BufferShape> bufferShapeOf(std::string_view ptype, std::uint64_t elementSize) {
  const mi::TypeDefinition definition = mi::typeDefinitionOf(ptype);
  const std::string_view tail = definition.tail;
  if (contains(tail, "*")) return std::nullopt;

  BufferShape shape;
  // The count comes from the type, since padding in the size would pass for more numbers.
  std::uint64_t items = 1;
  for (std::size_t at = tail.find('['); at != std::string_view::npos; at = tail.find('[', at + 1)) {
    std::uint64_t length = 0;
    std::from_chars(tail.data() + at + 1, tail.data() + tail.size(), length);
    items *= length;
    shape.buffer.width = static_cast<int>(std::min<std::uint64_t>(items, maxBufferSize));
    shape.firstNumber += "[0]";
  }
  int& channels = shape.buffer.channels;
  const std::optional<NumberType> number =
      definition.hasBody ? memberTypeIn(definition, channels, shape.firstNumber)
                         : numberTypeIn(tail.substr(0, tail.find('[')));
  if (!number || channels > 4) return std::nullopt;
  if (elementSize != items * number->size * static_cast<std::uint64_t>(channels))
    return std::nullopt;
  shape.buffer.elementType = number->family + std::to_string(8 * number->size);
  return shape;
}

Task<Buffer> readBuffer(StopCache& cache, VariableStore& variables, Context context,
                        std::string text) {
  const ValueNode node = co_await variables.bufferOf(context, text);
  const Sequence& sequence = *node.sequence;
  const std::string first = asOperand(sequence.at({}));
  const Reply type = cache.ask(context, typeQuery("ptype " + first));
  const Reply size = cache.ask(context, once("output/x sizeof(" + first + ")"));
  std::vector<Dimension> dimensions = {{sequence.length}};
  for (const int length : sequence.innerSizes) dimensions.push_back({length});
  std::vector<Reply> neighbours;
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    std::vector<int> indexes(i + 1);
    indexes.back() = dimensions[i].length > 1 ? 1 : 0;
    neighbours.push_back(cache.ask(
        context, once("output/x (unsigned long long) &" + asOperand(sequence.at(indexes)))));
  }
  Address start = co_await variables.addressOf(context, first);
  co_await size.success(Error::Kind::Expression);
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    co_await neighbours[i].success(Error::Kind::Expression);
    dimensions[i].stride = static_cast<std::int64_t>(
        mi::parseAddress(neighbours[i].console()).value_or(0) - start.value);
  }
  const std::uint64_t elementSize = mi::parseAddress(size.console()).value_or(0);
  const std::optional<BufferShape> shape = bufferShapeOf(type.console(), elementSize);
  const bool isNested =
      shape && dimensions.size() > 1 &&
      (shape->buffer.width > 0 || (dimensions.size() > 2 && shape->buffer.channels > 1));
  if (!shape || isNested || (dimensions.size() > 2 && dimensions[2].length > 4)) {
    throw Error(
        Error::Kind::Expression,
        fmt::format("The elements of `{}` are not plain numbers, or groups of up to 4.", text),
        "Cast it, as in `(float *) p,128`.");
  }
  const std::optional<StridedLayout> layout =
      StridedLayout::within(dimensions, elementSize, maxBufferSize);
  if (!layout) {
    throw Error(Error::Kind::Expression, fmt::format("`{}` is spread over more than 64 MiB.", text),
                "View a part of it, as in `p + 1000,4096`.");
  }
  Buffer buffer = shape->buffer;
  if (dimensions.size() > 1) buffer.width = dimensions[1].length;
  if (dimensions.size() > 2) buffer.channels = dimensions[2].length;
  buffer.count = sequence.length * std::max(buffer.width, 1);
  buffer.isBgr =
      buffer.channels >= 3 && node.formatted && node.formatted->typeName.starts_with("cv::");
  if (sequence.element.format.float16 == Format::Float16::Half) buffer.elementType = "float16";
  start.value -= layout->bytesBeforeFirst();
  const auto total = static_cast<int>(layout->span());
  if (buffer.elementType == "char8") {
    // Plain char is unsigned on Arm and signed on x86, unless a compiler option says otherwise.
    const Reply sign = cache.ask(
        context,
        once(fmt::format("output/x (int) ((__typeof__({}{})) -1 < 0)", first, shape->firstNumber)));
    co_await sign.success(Error::Kind::Expression);
    buffer.elementType = mi::parseAddress(sign.console()) == 1 ? "int8" : "uint8";
  }

  Memory memory = co_await readMemory(cache, start, total);
  // The host sees memory from cudaMalloc as zeros, or not at all.
  if (start.space.empty() && memory.bytes.find_first_not_of('\0') == std::string::npos) {
    start.space = "global";
    Memory device = co_await readMemory(cache, start, total);
    if (!device.bytes.empty()) memory = std::move(device);
  }
  if (memory.bytes.empty() && total > 0)
    throw Error(Error::Kind::Expression,
                fmt::format("The memory at {:#x} cannot be read.", start.value));
  buffer.bytes = layout->gather(std::move(memory.bytes));
  co_return buffer;
}

}  // namespace cudap::debugger
