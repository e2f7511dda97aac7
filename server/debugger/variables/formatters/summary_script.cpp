#include "server/debugger/variables/formatters/summary_script.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/node_walk.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

constexpr int shownItems = 16;
/// Each item of a loop costs gdb several commands, and nested loops multiply.
constexpr int shownNestedItems = 6;
constexpr int shownLevels = 2;
/// A formatter that shows other formatted values, such as a pointer's, may go this deep.
constexpr int deepestLevel = 4;
constexpr std::size_t maxScriptLines = 600;

/// gdb escapes these characters in any value, so they can frame one that cudap must finish. The
/// letter after the first says how.
constexpr std::string_view markStart = "\001";
constexpr std::string_view markEnd = "\002";
/// A loop prints this before each item, since a test for the first would cost gdb a command.
constexpr std::string_view itemStart = "\003";
constexpr std::string_view listStart = "{\004";
enum class Finish : char {
  CutAtNul = 'z',
  Unquote = 'q',
  AddEllipsis = 'm',
  Half = 'h',
  Brain = 'b'
};

std::string startOf(Finish how) { return std::string(markStart) + static_cast<char>(how); }

bool isCharacter(const Type& type) {
  return type.name == "char" || type.name == "wchar_t" || type.name == "char8_t" ||
         type.name == "char16_t" || type.name == "char32_t";
}

/// Returns the format of gdb's `output`, which must not be one that rounds a fraction.
std::string_view outputFormatOf(const Object& object) {
  const Type& type = *object.type;
  if (object.format.float16 != Format::Float16::None) return "/u";
  if (type.is(Type::Kind::Pointer))
    return isCharacter(type) && type.declarator == "*" && !object.format.address ? "" : "/a";
  if (contains(type.name, "float") || contains(type.name, "double") ||
      contains(type.name, "__half"))
    return "";
  if (object.format.radix != Radix::Natural) return outputFormatOf(object.format.radix);
  return type.name == "unsigned char" ? "/u" : type.name == "signed char" ? "/d" : "";
}

/// gdb would ask each Python printer about a plain number too.
std::string withoutPrinters(std::string_view format, const Type& type) {
  const bool isNumber = type.name == "int" || type.name == "float" || type.name == "double";
  return isNumber && format.empty() ? "/r" : std::string(format);
}

std::string finishMarked(Finish how, std::string_view text) {
  switch (how) {
    case Finish::CutAtNul:
      return formatValue(text, "char []");
    case Finish::Unquote:
      return withoutQuotes(text);
    case Finish::AddEllipsis:
      return std::string(text.substr(0, text.rfind('}'))) + (text.ends_with('}') ? "...}" : "...");
    case Finish::Half:
    case Finish::Brain:
      break;
  }
  return float16Text(static_cast<std::uint16_t>(mi::integerOf(text).value_or(0)),
                     how == Finish::Brain);
}

}  // namespace

bool SummaryScript::Branches::add(const std::string& condition) {
  if (isComplete_) return false;
  if (open_ > 0) script_.command("else");
  isComplete_ = condition.empty();
  if (isComplete_) return true;
  script_.command("if " + condition);
  ++open_;
  return true;
}

void SummaryScript::Branches::end() {
  for (; open_ > 0; --open_) script_.command("end");
  isComplete_ = false;
}

void SummaryScript::text(std::string_view literal) {
  // A command's `$arg0` is replaced anywhere, and only `echo` has an escape for the dollar.
  const bool needsEcho = contains(literal, "$");
  if (needsEcho) command("");
  for (const char c : literal) {
    // `echo` would drop outer spaces.
    const bool escaped = (c >= 0 && c <= ' ') || c == '\\' || c == '$';
    asEcho_ += escaped ? fmt::format("\\{:03o}", static_cast<unsigned char>(c)) : std::string(1, c);
    asFormat_.append(c == '%' ? "%" : c == '\\' || c == '"' ? "\\" : "").push_back(c);
  }
  if (needsEcho) command("");
}

void SummaryScript::number(std::string_view conversion, const std::string& expression) {
  asFormat_ += conversion;
  arguments_ += ", " + asOperand(expression);
}

void SummaryScript::command(const std::string& line) {
  if (!arguments_.empty()) {
    lines_.push_back(fmt::format("printf \"{}\"{}", asFormat_, arguments_));
  } else if (!asEcho_.empty()) {
    lines_.push_back("echo " + asEcho_);
  }
  for (std::string* text : {&asEcho_, &asFormat_, &arguments_}) text->clear();
  if (!line.empty()) lines_.push_back(line);
}

std::vector<std::string> SummaryScript::takeLines() {
  command("");
  return std::exchange(lines_, {});
}

std::string SummaryScript::variable(std::string_view name) const {
  return fmt::format("$cudap_{}{}", name, level_);
}

void SummaryScript::value(const Object& object, int depth) {
  if (object.type == nullptr) return;
  const Type& type = *object.type;
  if (type.is(Type::Kind::Other)) return text("?");
  const bool isSequence = type.is(Type::Kind::Pointer) || type.is(Type::Kind::Array);
  if (isSequence &&
      (object.format.text || (type.is(Type::Kind::Array) && type.name == "char" &&
                              type.declarator.find('[') == type.declarator.rfind('[') &&
                              !contains(type.declarator, "*"))))
    return string(object);
  if (isSequence && (!object.format.count.empty() || type.is(Type::Kind::Array))) {
    const std::string subscript = fmt::format("{}[{}]", placeholder::self, placeholder::index(0));
    Object element =
        inspector_.partOf(object, subscript, std::string(placeholder::self) + "[0]").within(object);
    element.format.radix = object.format.radix;
    const std::string size =
        object.format.count.empty() ? std::to_string(type.length) : object.format.count;
    return array(element, {size}, depth, isInMemory(object));
  }
  if (!type.is(Type::Kind::Class)) return scalar(object);

  if (depth > deepestLevel || lines_.size() > maxScriptLines) return text("{...}");
  const int before = inspector_.misses();
  const Formatter* formatter = inspector_.formatterOf(object);
  if (inspector_.misses() != before) return;
  usesFormatter_ = usesFormatter_ || formatter != nullptr;
  if (formatter != nullptr)
    return formatted(level_ > 0 ? bound(object) : object, *formatter, depth);
  if (inspector_.printerOf(object) == Type::Printer::None) return members(object, depth);
  command(fmt::format("output {}{}", type.isReference ? "*&" : "", asOperand(object.expression)));
}

bool SummaryScript::isInMemory(const Object& sequence) const {
  return sequence.type->is(Type::Kind::Pointer) ||
         (!inspector_.onGpu() && !isOfHistoryValue(sequence.expression));
}

Object SummaryScript::bound(Object object) {
  if (inspector_.onGpu() || !contains(object.expression, "'")) return object;
  const std::string pointer = fmt::format("$cudap_object{}", lines_.size());
  command(fmt::format("set var {} = &{}", pointer, asOperand(object.expression)));
  object.expression = "(*" + pointer + ")";
  return object;
}

void SummaryScript::scalar(const Object& object) {
  const std::string operand = (object.type->isReference ? "*&" : "") + asOperand(object.expression);
  if (object.format.text) return number("%c", operand);
  const Format::Float16 float16 = object.format.float16;
  if (float16 != Format::Float16::None)
    text(startOf(float16 == Format::Float16::Half ? Finish::Half : Finish::Brain));
  const std::string_view format = outputFormatOf(object);
  // One `printf` also takes the text around it. It fails on what is optimised out, but a
  // container's items never are.
  const std::string& name = object.type->name;
  const bool isWhole = object.type->is(Type::Kind::Scalar) &&
                       (name == "int" || name == "long" || name.starts_with("unsigned "));
  if (format == "/d" || (format.empty() && isWhole && isDecimal_ && level_ > 0 &&
                         !inspector_.onGpu() && !contains(name, "128")))
    return number(contains(object.type->name, "unsigned") ? "%lu" : "%ld", operand);
  if (format == "/t") text("0b");
  command(fmt::format("output{} {}", withoutPrinters(format, *object.type), operand));
  if (float16 != Format::Float16::None) text(markEnd);
}

void SummaryScript::string(const Object& pointer) {
  const std::string start = asOperand(pointer.expression);
  const bool isCounted = !pointer.format.count.empty();
  if (!isCounted) {
    const int length = pointer.type->length;
    text(startOf(Finish::CutAtNul));
    if (pointer.format.unquoted) text(startOf(Finish::Unquote));
    command(length > textLimit_ ? fmt::format("output {}[0]@{}", start, textLimit_ + 1)
            : length > 0        ? "output " + start
                                : fmt::format("output &{}[0]", start));
    if (pointer.format.unquoted) text(markEnd);
    return text(markEnd);
  }
  if (pointer.format.unquoted) text(startOf(Finish::Unquote));
  // The usual string takes only these two commands.
  command(
      fmt::format("if ($cudap_length = (unsigned long) {}) - 1 < {} ? {}[$cudap_length - 1] : 0",
                  asOperand(pointer.format.count), textLimit_, start));
  command(fmt::format("output {}[0]@$cudap_length", start));
  command("else");
  command("if $cudap_length == 0");
  text("\"\"");
  command("else");
  command(fmt::format("if $cudap_length > {}", textLimit_));
  command(fmt::format("output {}[0]@{}", start, textLimit_));
  text("...");
  command("else");
  command(fmt::format("output {}[0]@$cudap_length", start));
  // gdb takes a last NUL for the terminator.
  text(", '\\000'");
  for (int i = 0; i < 3; ++i) command("end");
  if (pointer.format.unquoted) text(markEnd);
}

void SummaryScript::formatted(const Object& object, const Formatter& formatter, int depth) {
  isPlainC_ = isPlainC_ && formatter.builtIn;
  Branches branches(*this);
  // The items of a sound container have been constructed.
  if (!formatter.valid.empty() && level_ == 0 && (depth > 0 || checksRoot_)) {
    branches.add(fmt::format("!({})", within(formatter.valid, object)));
    text(notConstructed);
  }
  for (const Display& display : formatter.displays) {
    if (branches.add(within(display.condition, object))) parts(display.parts, object, depth);
  }
  if (branches.add("")) members(object, depth);
  branches.end();
}

void SummaryScript::parts(const std::vector<Part>& parts, const Object& owner, int depth) {
  for (const Part& part : parts) {
    text(part.text);
    const Formatter* formatter = part.items ? inspector_.formatterOf(owner) : nullptr;
    if (formatter != nullptr) items(owner, *formatter, depth);
    if (!part.value) continue;
    Object one = part.value->within(owner);
    if (one.format.radix == Radix::Natural) one.format.radix = owner.format.radix;
    // An object that shows nothing but one of its parts is no level of its own.
    value(one, depth + (parts.size() == 3 && depth == 0 && one.type != owner.type ? 0 : 1));
  }
}

void SummaryScript::members(const Object& object, int depth) {
  const Type& type = *object.type;
  if (depth > shownLevels) return text("{...}");
  const bool isFlat = type.bases.empty() && object.format.radix == Radix::Natural &&
                      type.fields.size() <= shownItems &&
                      std::ranges::all_of(type.fields, &mi::Field::isNumber);
  if (isFlat)
    return command(
        fmt::format("output {}{}", type.isReference ? "*&" : "", asOperand(object.expression)));

  std::vector<std::pair<std::string, Object>> shown;
  for (const Object& base : inspector_.basesOf(object)) {
    if (!base.type->fields.empty() || !base.type->bases.empty())
      shown.emplace_back("<" + shortTypeName(base.type->name) + ">", base);
  }
  for (const mi::Field& field : type.fields) {
    if (!isBaseInKernel(field.name) && !field.name.empty() && shown.size() <= shownItems)
      shown.emplace_back(
          field.name,
          inspector_.partOf(object, fmt::format("{}.{}", placeholder::self, field.name)));
  }
  text("{");
  for (std::size_t i = 0; i < std::min<std::size_t>(shown.size(), shownItems); ++i) {
    text(fmt::format("{}{} = ", i == 0 ? "" : ", ", shown[i].first));
    Object member = shown[i].second.within(object);
    member.format.radix = object.format.radix;
    value(member, depth + 1);
  }
  const bool hasMore =
      shown.size() > shownItems || std::ranges::count(type.fields, "", &mi::Field::name) > 0;
  text(hasMore ? "...}" : "}");
}

void SummaryScript::items(const Object& owner, const Formatter& formatter, int depth) {
  Branches branches(*this);
  for (const ChildRule& relative : formatter.rules.value_or(std::vector<ChildRule>())) {
    if (!relative.hasItems() || depth >= shownLevels) continue;
    ChildRule rule = relative.within(owner);
    if (!branches.add(rule.condition)) break;
    if (rule.value.format.radix == Radix::Natural) rule.value.format.radix = owner.format.radix;
    if (rule.isLinked()) {
      linked(rule, depth);
    } else {
      array(rule.value, rule.sizes, depth, rule.pointer && isInMemory(*rule.pointer));
    }
  }
  if (branches.add("")) text("{...}");
  branches.end();
}

void SummaryScript::array(const Object& element, const std::vector<std::string>& sizes, int depth,
                          bool contiguous) {
  if (element.type == nullptr) return;
  if (depth > shownLevels) return text("{...}");
  if (!fixedMatrix(element, sizes)) dimension(element, sizes, 0, depth, contiguous);
}

bool SummaryScript::fixedMatrix(const Object& element, const std::vector<std::string>& sizes) {
  std::vector<int> shape;
  for (std::string size : sizes) {
    std::erase_if(size, [](char c) { return c == '(' || c == ')'; });
    if (size.size() == 1 && size[0] >= '1' && size[0] <= '0' + shownNestedItems)
      shape.push_back(size[0] - '0');
  }
  const std::string& name = element.type->name;
  if (sizes.size() != 2 || shape.size() != 2 || !element.type->is(Type::Kind::Scalar) ||
      (name != "float" && name != "double"))
    return false;
  std::string rows;
  for (int row = 0; row < shape[0]; ++row) {
    const Object ofRow = element.with(placeholder::index(0), std::to_string(row));
    for (int column = 0; column < shape[1]; ++column) {
      rows += column > 0 ? "," : row > 0 ? "},{" : "";
      rows += ofRow.with(placeholder::index(1), std::to_string(column)).expression;
    }
  }
  command("output/r {{" + rows + "}}");
  return true;
}

void SummaryScript::numbers(const Object& element, const std::string& count) {
  const std::string first = asOperand(element.with(placeholder::index(0), "0").expression);
  const std::string output =
      fmt::format("output{} {}@", withoutPrinters(outputFormatOf(element), *element.type), first);
  const int known = isNumeral(count) ? mi::integerOf(count).value_or(0) : 0;
  if (known > 0 && known <= shownItems) return command(output + count);
  const std::string size = variable("size");
  command(fmt::format("if (unsigned long) ({} = (long) {}) - 1 < {}", size, asOperand(count),
                      shownItems));
  command(output + size);
  command("else");
  command(fmt::format("if {} > 0", size));
  text(startOf(Finish::AddEllipsis));
  command(output + std::to_string(shownItems));
  text(markEnd);
  command("else");
  text("{}");
  command("end");
  command("end");
}

void SummaryScript::dimension(const Object& element, const std::vector<std::string>& sizes,
                              std::size_t number, int depth, bool contiguous) {
  if (number == sizes.size()) return value(element, depth + 1);
  if (contiguous && element.type->is(Type::Kind::Scalar) && !isCharacter(*element.type) &&
      element.format.float16 == Format::Float16::None && element.format.radix != Radix::Binary)
    return numbers(element, sizes[number]);
  const std::string size = variable("size");
  const std::string index = variable("i");
  const int limit = level_ > 0 || sizes.size() > 1 ? shownNestedItems : shownItems;
  text(listStart);
  command(fmt::format("set var {} = (long) {}, {} = 0", size, asOperand(sizes[number]), index));
  command(fmt::format("while {0} < {1} && {0} < {2} ? ++{0} : 0", index, size, limit));
  text(itemStart);
  ++level_;
  dimension(element.with(placeholder::index(number), index + " - 1"), sizes, number + 1, depth,
            false);
  --level_;
  command("end");
  command(fmt::format("if {} > {}", size, limit));
  text("...");
  command("end");
  text("}");
}

void SummaryScript::linked(const ChildRule& rule, int depth) {
  const NodeWalk walk(rule, level_);
  const std::string size = variable("size");
  const std::string left = variable("left");
  const int limit = level_ > 0 ? shownNestedItems : shownItems;
  text(listStart);
  command(fmt::format("{0}, {1} = ({2} = (unsigned long) {3}) < {4} ? {2} : {4}", walk.start(),
                      left, size, rule.sizes.empty() ? "-1" : asOperand(rule.sizes.front()),
                      limit));
  const std::vector<std::string> loop = walk.loop(left);
  for (const std::string& line : loop) command(line);
  text(itemStart);
  ++level_;
  for (const Part& part : rule.label) {
    text(part.text);
    if (part.value) value(part.value->with(placeholder::node, walk.node()), depth + 1);
  }
  if (!rule.label.empty()) text(" = ");
  value(rule.value.with(placeholder::node, walk.node()), depth + 1);
  --level_;
  for (std::size_t i = 0; i < loop.size(); ++i) command("end");
  command(fmt::format("if {} > {}", size, limit));
  command(fmt::format("if {} == 0 ? {} : 0", left, walk.hasMore()));
  text("...");
  command("end");
  command("end");
  text("}");
}

std::string finishSummary(std::string_view printed) {
  // An error can leave marks open, and they can be nested.
  std::vector<std::string> open(1);
  const auto close = [&](bool whole) {
    const std::string marked = std::move(open.back());
    open.pop_back();
    if (marked.size() < 2) return;
    open.back() += whole ? finishMarked(static_cast<Finish>(marked.front()), marked.substr(1))
                         : marked.substr(1);
  };
  for (const char c : printed) {
    if (c == markStart.front()) {
      open.emplace_back();
    } else if (c == markEnd.front() && open.size() > 1) {
      close(true);
    } else {
      open.back() += c;
    }
  }
  while (open.size() > 1) close(false);
  std::string& summary = open.front();
  boost::replace_all(summary, std::string(listStart).append(itemStart), "{");
  boost::replace_all(summary, listStart, "{");
  boost::replace_all(summary, itemStart, ", ");
  return formatValue(summary);
}

}  // namespace cudap::debugger
