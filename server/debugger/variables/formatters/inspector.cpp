#include "server/debugger/variables/formatters/inspector.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/errors.hpp"
#include "server/debugger/gdb/python_repairs.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/fitting.hpp"
#include "server/debugger/variables/formatters/node_walk.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// The flags turn off type printers, and leave out methods and typedefs, which would take pages.
std::string describeCommand(const std::string& subject) { return "ptype/rmt " + subject; }

}  // namespace

std::string Formatters::define(const std::vector<std::string>& body) {
  if (const auto known = commands_.find(body); known != commands_.end()) return known->second;
  const std::string name = fmt::format("cudap-show-{}-", commands_.size());
  const mi::Command definition = mi::Command::define(name, body);
  if (commands_.empty()) gdb_.send(mi::Command::console(NodeWalk::prepare()));
  gdb_.send(definition);
  return commands_[body] = name;
}

Task<> Inspector::settle(std::function<void()> attempt) {
  for (attempt(); !missed_.empty(); attempt()) {
    std::vector<Query> queries;
    const std::map<std::string, bool> missed = std::exchange(missed_, {});
    queries.reserve(missed.size());
    for (const auto& [command, recurring] : missed)
      queries.push_back(typeQuery(command, recurring));
    const std::vector<Reply> replies = known_.cache_.ask(context_, queries);
    auto command = missed.begin();
    for (const Reply& reply : replies) {
      co_await reply.arrival();
      answers_[command++->first] = reply;
    }
    waiting_.clear();
  }
}

const Reply* Inspector::answerTo(const std::string& command, bool recurring) {
  if (const auto known = answers_.find(command); known != answers_.end()) return &known->second;
  ++misses_;
  missed_[command] = recurring;
  return nullptr;
}

const Type* Inspector::typeFrom(const Reply& reply) {
  const std::string& text = reply.ok() ? reply.console() : reply.error();
  const auto [entry, isNew] = known_.byDescription_.try_emplace({onGpu(), text});
  Type& type = entry->second;
  if (isNew && reply.ok()) {
    type = {mi::describeType(text.substr(std::min(text.find("type = "), text.size())))};
    type.name = demangled(type.name);
    type.needsCopy = needsCopies() && type.is(Type::Kind::Class);
  } else if (isNew) {
    type.error = text.empty() ? "gdb gave no answer." : text;
  }
  return &type;
}

const Type* Inspector::typeOf(const std::string& expression, const std::string& declaredType) {
  // A typedef with a plain name can mean another type in the next function.
  const bool isUnique =
      (declaredType.find_first_of(":<") != std::string::npos || contains(declaredType, "_Z")) &&
      !contains(declaredType, "anonymous") && !contains(declaredType, "{...}");
  const auto known = known_.byDeclaredName_.find({onGpu(), declaredType});
  if (known != known_.byDeclaredName_.end()) return known->second;
  const Reply* reply = answerTo(describeCommand("(" + expression + ")"), recurring_ && !isUnique);
  const Type* type = reply == nullptr ? nullptr : typeFrom(*reply);
  if (isUnique && type != nullptr && type->error.empty())
    known_.byDeclaredName_[{onGpu(), declaredType}] = type;
  return type;
}

Object Inspector::partOf(const Object& owner, const std::string& expression,
                         const std::string& probe) {
  Object part{expression, probe};
  if (const auto known = owner.type->parts.find(probe); known != owner.type->parts.end()) {
    part.type = known->second;
  } else if (const Reply* reply =
                 answerTo(describeCommand("(" + part.within(owner).probe + ")"), false)) {
    part.type = typeFrom(*reply);
    // Only this object is to blame for that, and not its type.
    if (!mi::containsMessage(part.type->error, mi::Message::MemoryUnreadable) &&
        !mi::containsMessage(part.type->error, mi::Message::OptimizedOut))
      owner.type->parts[probe] = part.type;
  }
  return part;
}

std::vector<Object> Inspector::basesOf(const Object& object) {
  std::vector<Object> bases;
  for (const std::string& name : object.type->bases) {
    const std::string spelled = spell(name).value_or("");
    if (!spelled.empty())
      bases.push_back(partOf(object, fmt::format("(*({} *) &{})", spelled, placeholder::self)));
  }
  for (const mi::Field& field : object.type->fields) {
    if (isBaseInKernel(field.name))
      bases.push_back(partOf(object, fmt::format("{}.{}", placeholder::self, field.name)));
  }
  std::erase_if(bases, [](const Object& base) {
    return base.type == nullptr || !base.type->is(Type::Kind::Class);
  });
  return bases;
}

std::optional<std::string> Inspector::pathToMember(const Object& object, const std::string& name) {
  if (std::ranges::count(object.type->fields, name, &mi::Field::name) > 0) return ".";
  if (std::ranges::count(object.type->fields, "", &mi::Field::name) > 0) {
    const Type* inUnion = partOf(object, fmt::format("{}.{}", placeholder::self, name)).type;
    if (inUnion == nullptr || inUnion->error.empty()) return ".";
  }
  for (const Object& base : basesOf(object)) {
    const std::optional<std::string> path = pathToMember(base.within(object), name);
    if (path && base.expression.starts_with(placeholder::self))
      return base.expression.substr(std::string_view(placeholder::self).size()) + *path;
  }
  return std::nullopt;
}

std::optional<std::string> Inspector::spell(const std::string& typeName) {
  if (typeName.find_first_of(":<") == std::string::npos) return typeName;
  const auto known = known_.spellings_.find({onGpu(), typeName});
  if (known != known_.spellings_.end()) return known->second;
  // cuda-gdb 12.2 to 12.9 know a type only by its last name, which another namespace may use too.
  const std::string whole = "'" + typeName + "'";
  const std::string last = "'" + std::string(lastNameOf(typeName)) + "'";
  const Reply* byWhole = answerTo(describeCommand(whole), false);
  const Reply* byLast = answerTo(describeCommand(last), false);
  if (byWhole == nullptr || byLast == nullptr) return std::nullopt;
  const Type* found = typeFrom(*byLast);
  const bool isSame = byLast->ok() && (matchTypeName(found->name, typeName) ||
                                       lastNameOf(found->name.substr(0, found->name.find('<'))) !=
                                           lastNameOf(typeName.substr(0, typeName.find('<'))));
  std::string spelled = byWhole->ok() ? whole : isSame ? last : "";
  // A library that is loaded later may bring the type.
  if (!spelled.empty()) known_.spellings_[{onGpu(), typeName}] = spelled;
  return spelled;
}

std::string Inspector::folded(const std::string& expression) {
  if (expression.empty() || isNumeral(expression) ||
      expression.find_first_not_of("0123456789 ()+-*/%<>=!&|?:") != std::string::npos)
    return expression;
  const Reply* reply = answerTo("output/d (" + expression + ")", false);
  return reply != nullptr && isNumeral(reply->console()) ? reply->console() : expression;
}

std::optional<Type::Printer> Inspector::printerOf(const Object& object) {
  if (!features().python) return Type::Printer::None;
  if (object.type->printer) return object.type->printer;
  const Reply* reply = answerTo(printerQuery(object.probe), false);
  if (reply == nullptr) return std::nullopt;
  const std::string_view owner = trimmed(reply->console());
  return object.type->printer = owner.ends_with("user")      ? Type::Printer::User
                                : owner.ends_with("library") ? Type::Printer::Library
                                                             : Type::Printer::None;
}

const Formatter* Inspector::formatterOf(const Object& object) {
  if (object.type == nullptr || !object.type->is(Type::Kind::Class)) return nullptr;
  const std::optional<Type::Printer> printer = printerOf(object);
  const Formatter* formatter = accessorsOf(object);
  return printer && printer != Type::Printer::User ? formatter : nullptr;
}

const Formatter* Inspector::accessorsOf(const Object& object) {
  const Type* type = object.type;
  if (type == nullptr || !type->is(Type::Kind::Class)) return nullptr;
  if (type->formatter) return type->formatter->get();
  if (unfinished_.contains(type)) return unfinished_.at(type);
  if (waiting_.contains(type)) {
    ++misses_;
    return nullptr;
  }
  const int before = misses_;
  const std::shared_ptr<const Formatter> formatter = fit(object);
  if (misses_ != before) {
    waiting_.insert(type);
    return nullptr;
  }
  type->formatter = formatter;
  return formatter.get();
}

std::shared_ptr<const Formatter> Inspector::fit(const Object& object) {
  const int before = misses_;
  std::shared_ptr<const Formatter> formatter = fitAs(object, object.type->name, /*asBase=*/false);
  if (formatter || misses_ != before || !known_.registry_.hasUsersTypes()) return formatter;
  return inherit(object, object);
}

std::shared_ptr<const Formatter> Inspector::fitAs(const Object& object, const std::string& typeName,
                                                  bool asBase) {
  for (const Registry::Match& match : known_.registry_.find(typeName)) {
    // A class that is derived from a container has members of its own to show.
    if (asBase && (!match.type->inheritable || match.type->file.empty())) continue;
    const auto formatter = std::make_shared<Formatter>();
    const int before = misses_;
    unfinished_[object.type] = formatter.get();
    const ScopeExit finished([&] { unfinished_.erase(object.type); });
    const std::optional<Misfit> misfit = fitFormatter(*this, match, object, *formatter);
    formatter->inherited = asBase;
    if (misses_ != before) return nullptr;
    if (!misfit) return formatter;
    if (match.type->file.empty() || !known_.reported_.insert(match.type).second) continue;
    known_.sink_.notice(fmt::format("Line {} of {} does not fit {}, so its <Type> is not used: {}",
                                    misfit->line, match.type->file, shortTypeName(typeName),
                                    misfit->cause));
  }
  return nullptr;
}

std::shared_ptr<const Formatter> Inspector::inherit(const Object& object, const Object& derived) {
  for (const Object& base : basesOf(derived)) {
    const int before = misses_;
    std::shared_ptr<const Formatter> formatter = fitAs(object, base.type->name, /*asBase=*/true);
    if (!formatter && misses_ == before) formatter = inherit(object, base.within(derived));
    if (formatter || misses_ != before) return formatter;
  }
  return nullptr;
}

}  // namespace cudap::debugger
