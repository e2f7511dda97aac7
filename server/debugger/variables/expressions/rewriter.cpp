#include "server/debugger/variables/expressions/rewriter.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

#include "mi/errors.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/expressions/accessors.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// A longer expression is left to gdb, since a rewrite repeats its operand.
constexpr std::size_t maxRewriteLength = 4096;
constexpr std::size_t maxRewrittenLength = std::size_t{1} << 20;
constexpr int maxRewriteDepth = 32;

/// An operand with its postfix operators, or else an operator or a cast.
struct Piece {
  CheckedText text;
  bool isOperand = false;
  /// Whether its text still depends on a type that is not known, so that gdb must not see it.
  bool unsure = false;
  /// The spaces before it.
  std::string space = {};

  [[nodiscard]] bool isOneOf(std::initializer_list<std::string_view> signs) const {
    return !isOperand && std::ranges::count(signs, text.plain) > 0;
  }
  [[nodiscard]] bool isLiteral() const {
    const char first = text.plain.front();
    return std::isdigit(static_cast<unsigned char>(first)) != 0 || first == '"' ||
           (first == '\'' && text.plain.size() <= 6 && !contains(text.plain, ":")) ||
           isKeyword(text.plain);
  }
};

std::size_t lengthOfOperator(std::string_view text) {
  for (const std::string_view sign : {"==", "!=", "&&", "||", "<=", ">=", "++", "--", "<<", ">>"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return 1;
}

/// Returns the length of the name, such as `a::b`, or of the literal at the start, or else 0.
std::size_t lengthOfPrimary(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size()) {
    const bool inNumber = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
    if (text[end] == '"' || text[end] == '\'') {
      end = endOfLiteral(text, end);
    } else if (text.substr(end).starts_with("::")) {
      end += 2;
    } else if (isNameCharacter(text[end]) || (inNumber && text[end] == '.')) {
      ++end;
    } else if (const std::size_t close = closingAngle(text, end); close != text.npos) {
      end = close + 1;
    } else {
      break;
    }
  }
  return end;
}

/// `inner` is within parentheses, and `after` follows them.
bool isCast(std::string_view inner, std::string_view after) {
  inner = trimmed(inner);
  if (inner.empty() || after.empty()) return false;
  const std::string_view first = inner.substr(0, lengthOfPrimary(inner));
  const bool namesType = inner.ends_with('*') || inner.ends_with('&') ||
                         (isKeyword(first) && first != "sizeof" && first != "this" &&
                          first != "true" && first != "false" && first != "nullptr");
  return namesType || lengthOfPrimary(after) > 0;
}

class Rewriter {
 public:
  Rewriter(const RewriteScope& scope, RewrittenExpression& whole)
      : scope_(scope), whole_(whole), assigns_(assigns(whole.plain)) {}

  Piece rewrite(std::string_view text, int depth) {
    if (depth > maxRewriteDepth) return {CheckedText(text), true};
    std::vector<Piece> pieces = piecesOf(text, depth);
    if (!scope_.plainOperators) {
      rewritePrefixes(pieces);
      rewriteComparisons(pieces);
      rewriteTruthValues(pieces);
    }
    Piece joined{CheckedText(), true};
    for (const Piece& piece : pieces) {
      joined.text = joined.text + CheckedText(piece.space) + piece.text;
      joined.unsure = joined.unsure || piece.unsure;
    }
    return joined;
  }

 private:
  std::vector<Piece> piecesOf(std::string_view text, int depth) {
    std::vector<Piece> pieces;
    for (text = trimmed(text); !text.empty();) {
      const std::string space(text.substr(0, text.find_first_not_of(" \t\r\n")));
      text.remove_prefix(space.size());
      const bool afterOperand = !pieces.empty() && pieces.back().isOperand;
      const bool addressed = pieces.size() > 1 && pieces[pieces.size() - 2].isOneOf({"&"});
      if (afterOperand && takePostfix(text, pieces.back(), addressed, depth)) {
        if (pieces.back().text.checked.size() <= maxRewrittenLength) continue;
        throw Error(Error::Kind::Expression, "The expression has too many nested accesses.",
                    "Split it into several.");
      }
      Piece piece;
      std::size_t size = lengthOfPrimary(text);
      if (const std::size_t close = text.front() == '(' ? closingBracket(text, 0) : text.npos;
          close != text.npos) {
        size = close + 1;
        const std::string_view inner = text.substr(1, close - 1);
        piece = {CheckedText(text.substr(0, size))};
        if (!isCast(inner, trimmed(text.substr(size)))) {
          piece = rewrite(inner, depth + 1);
          piece.text = CheckedText("(") + piece.text + CheckedText(")");
        }
      } else {
        piece.isOperand = size > 0 && text.substr(0, size) != "sizeof";
        if (size == 0) size = lengthOfOperator(text);
        piece.text = CheckedText(text.substr(0, size));
      }
      if (piece.isOneOf({"/", "%"})) whole_.failures.insert("there is a division by zero");
      piece.space = space;
      pieces.push_back(piece);
      text.remove_prefix(size);
    }
    return pieces;
  }

  /// Returns false if the text does not start with a postfix operator.
  bool takePostfix(std::string_view& text, Piece& operand, bool addressed, int depth) {
    const std::size_t sign = text.starts_with("->") ? 2 : text.starts_with('.') ? 1 : 0;
    const std::string name(sign == 0 ? "" : text.substr(sign, lengthOfPrimary(text.substr(sign))));
    const std::size_t open = sign + name.size();
    const bool calls = text.substr(open).starts_with('(') || (sign == 0 && text.starts_with('['));
    const std::size_t close = calls ? closingBracket(text, open) : text.npos;
    if (close == text.npos && name.empty()) return false;

    Piece arguments{CheckedText()};
    Call call{name.empty() ? text[0] == '[' ? "operator[]" : "operator()" : name, {}, addressed};
    if (close != text.npos) {
      for (const std::string& one : splitArguments(text.substr(open + 1, close - open - 1))) {
        const Piece argument = rewrite(one, depth + 1);
        arguments.text =
            arguments.text + CheckedText(call.arguments.empty() ? "" : ",") + argument.text;
        arguments.unsure = arguments.unsure || argument.unsure;
        call.arguments.push_back(argument.text);
      }
      arguments.text =
          CheckedText(text.substr(open, 1)) + arguments.text + CheckedText(text.substr(close, 1));
    }
    operand.unsure = operand.unsure || arguments.unsure;
    const std::string link =
        linkTo(operand, text.substr(0, sign), name, close != text.npos, addressed);
    text.remove_prefix(close == text.npos ? open : close + 1);

    const bool isPlain = close == text.npos || (scope_.plainOperators && call.name == "operator[]");
    Piece object = operand;
    if (link == "->") object.text = CheckedText("(*") + object.text + CheckedText(")");
    if (!isPlain && apply(object, call)) {
      operand = object;
      return true;
    }
    operand.unsure = object.unsure;
    // In `pose.rotation(0,1)`, the name may be a member that has the operator.
    Piece member = operand;
    if (!isPlain && !name.empty() && !call.arguments.empty()) {
      const std::string path = linkTo(member, link, name, /*isCall=*/false, addressed);
      member.text = member.text + CheckedText(path + name);
      call.name = "operator()";
    }
    if (member.text.plain != operand.text.plain && apply(member, call)) {
      operand = member;
    } else {
      operand.unsure = member.unsure;
      operand.text = operand.text + CheckedText(link + name) + arguments.text;
    }
    return true;
  }

  /// Returns what must be written between the operand and its member.
  std::string linkTo(Piece& operand, std::string_view sign, const std::string& name, bool isCall,
                     bool addressed) {
    if (sign == "->" && !scope_.plainOperators && apply(operand, {"operator*"})) sign = ".";
    const bool mayBeInBase = !sign.empty() && !isCall && scope_.inspector != nullptr &&
                             scope_.inspector->onGpu() && !isGpuBuiltIn(operand.text.plain);
    if (!mayBeInBase) return std::string(sign);
    Piece whole = operand;
    if (sign == "->") whole.text = CheckedText("(*") + whole.text + CheckedText(")");
    const Object object = objectOf(whole);
    const int before = scope_.inspector->misses();
    std::string path =
        object.type == nullptr ? "." : scope_.inspector->pathToMember(object, name).value_or(".");
    operand.unsure = whole.unsure || scope_.inspector->misses() != before;
    // A copy cannot be assigned to, which is better than a crash only where that is certain.
    const bool isFirst = object.type != nullptr && !object.type->fields.empty() &&
                         object.type->fields.front().name == name;
    const bool mayCopy =
        !addressed && operand.text.plain != placeholder::self &&
        (!assigns_ || (!isFirst && scope_.inspector->features().cudaRelease == 1108));
    if (object.type == nullptr || !object.type->needsCopy || !mayCopy)
      return std::string(sign) + path.substr(1);
    operand.text.plain = copyOf(whole.text.plain, object.type->isReference);
    operand.text.checked = copyOf(whole.text.checked, object.type->isReference);
    return path;
  }

  static bool isGpuBuiltIn(std::string_view name) {
    return name == "threadIdx" || name == "blockIdx" || name == "blockDim" || name == "gridDim";
  }

  Object objectOf(Piece& piece) {
    if (piece.unsure || !piece.isOperand || piece.isLiteral()) return {};
    Object object = scope_.objectOf(whole_.probeFor(piece.text.plain));
    piece.unsure = object.type == nullptr;
    return object;
  }

  /// Returns false, and leaves the operand's text as it is, if its type has no such accessor.
  bool apply(Piece& operand, const Call& call) {
    const Object object = objectOf(operand);
    if (object.type == nullptr) return false;
    const int before = scope_.inspector->misses();
    const std::optional<CheckedText> result =
        callAccessor(scope_, object, operand.text, call, whole_);
    operand.unsure = scope_.inspector->misses() != before;
    if (result && !operand.unsure) operand.text = *result;
    return result && !operand.unsure;
  }

  void rewritePrefixes(std::vector<Piece>& pieces) {
    for (std::size_t i = pieces.size(); i-- > 1;) {
      const bool isPrefix = i < 2 || !pieces[i - 2].isOperand;
      if (!pieces[i].isOperand || !isPrefix || !pieces[i - 1].isOneOf({"*"})) continue;
      if (!apply(pieces[i], {"operator*"})) pieces[i].text = CheckedText("*") + pieces[i].text;
      pieces[i].space = pieces[i - 1].space;
      pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(i) - 1);
    }
  }

  /// Whether no operator beside these pieces binds more tightly than a comparison.
  static bool standAlone(const std::vector<Piece>& pieces, std::size_t first, std::size_t last) {
    const auto isLoose = [](const Piece& piece) {
      return piece.isOneOf({"&&", "||", "?", ":", ",", "="});
    };
    return (first == 0 || isLoose(pieces[first - 1])) &&
           (last + 1 == pieces.size() || isLoose(pieces[last + 1]));
  }

  void rewriteComparisons(std::vector<Piece>& pieces) {
    for (std::size_t i = 1; i + 1 < pieces.size(); ++i) {
      if (!pieces[i].isOneOf({"==", "!="}) || !pieces[i - 1].isOperand ||
          !pieces[i + 1].isOperand || !standAlone(pieces, i - 1, i + 1))
        continue;
      const bool swapped = pieces[i - 1].isLiteral();
      Piece& object = pieces[swapped ? i + 1 : i - 1];
      const Piece& other = pieces[swapped ? i - 1 : i + 1];
      const bool isNumber =
          other.isLiteral() && other.text.plain.front() != '"' && other.text.plain != "nullptr";
      if (isNumber || other.unsure || !apply(object, {"operator==", {other.text}})) continue;
      const CheckedText equal = object.text;
      pieces[i - 1].text = CheckedText(pieces[i].text.plain == "==" ? "!!" : "!") + equal;
      pieces[i - 1].isOperand = false;
      const auto sign = pieces.begin() + static_cast<std::ptrdiff_t>(i);
      pieces.erase(sign, sign + 2);
    }
  }

  void rewriteTruthValues(std::vector<Piece>& pieces) {
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const bool negated = i > 0 && pieces[i - 1].isOneOf({"!"});
      const bool tested = (i > 0 && pieces[i - 1].isOneOf({"&&", "||"})) ||
                          (i + 1 < pieces.size() && pieces[i + 1].isOneOf({"&&", "||", "?"}));
      if ((negated || (tested && standAlone(pieces, i, i))) && !isComputed(pieces[i]))
        apply(pieces[i], {"operator bool"});
    }
  }

  /// Whether it is a group such as `(a < b)`, which is no object.
  static bool isComputed(const Piece& piece) {
    const std::string& text = piece.text.plain;
    if (!text.starts_with('(') || closingBracket(text, 0) + 1 != text.size()) return false;
    const std::string inner(trimmed(std::string_view(text).substr(1, text.size() - 2)));
    const std::string operand = inner.substr(std::min(inner.find_first_not_of('*'), inner.size()));
    return operand.empty() || Piece{CheckedText(operand)}.isLiteral() ||
           asOperand(operand) != operand || isComputed({CheckedText(operand)});
  }

  const RewriteScope& scope_;
  RewrittenExpression& whole_;
  bool assigns_;
};

}  // namespace

std::string RewrittenExpression::probeFor(std::string text) const {
  for (const std::string& result : results) text = withName(text, result, "0");
  return text;
}

std::string RewrittenExpression::explain(const std::string& error) const {
  if (checked == plain || !mi::containsMessage(error, mi::Message::DivisionByZero)) return error;
  std::string text = fmt::format("{}.", fmt::join(failures, ", or "));
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

RewrittenExpression rewrite(std::string_view expression, const RewriteScope& scope) {
  const std::string ascii = withAsciiLiterals(expression);
  RewrittenExpression whole{ascii, ascii};
  if (expression.size() > maxRewriteLength && !scope.inFormatter) return whole;
  const CheckedText text = Rewriter(scope, whole).rewrite(expression, 0).text;
  // The rewriter drops some spaces, which is no reason to call the expression changed.
  const auto squeezed = [](std::string one) {
    std::erase(one, ' ');
    return one;
  };
  if (squeezed(text.checked) == squeezed(std::string(expression))) return whole;
  whole.plain = withAsciiLiterals(text.plain);
  whole.checked = withAsciiLiterals(text.checked);
  return whole;
}

bool dependsOnTypes(std::string_view expression) {
  bool asked = false;
  rewrite(expression, {nullptr, [&](const std::string&) {
                         asked = true;
                         return Object();
                       }});
  return asked;
}

RewriteScope scopeOfFrame(Inspector& inspector) {
  return {&inspector, [&inspector](const std::string& text) {
            return Object{text, text, inspector.typeOf(text)};
          }};
}

Task<RewrittenExpression> rewriteIn(Formatters& formatters, Context context, std::string expression,
                                    bool recurring) {
  Inspector inspector(formatters, context, recurring);
  RewrittenExpression rewritten;
  const std::function<void()> attempt = [&] {
    rewritten = rewrite(expression, scopeOfFrame(inspector));
  };
  co_await inspector.settle(attempt);
  co_return rewritten;
}

Task<RewrittenExpression> withResults(Formatters& formatters, Context context,
                                      RewrittenExpression expression, bool recurring) {
  if (expression.prelude.empty()) co_return expression;
  std::vector<std::string> body = std::exchange(expression.prelude, {});
  for (const std::string& result : expression.results)
    body.insert(body.end(), {"output/x (unsigned long) " + result, "echo \\n"});
  const Query query{mi::Command::console(formatters.define(body)), "", recurring};
  const Reply reply = formatters.cache().ask(context, query);
  co_await reply.arrival();
  if (!reply.ok()) throw Error(Error::Kind::Expression, explainSearch(expression, reply));
  std::string_view numbers = reply.console();
  for (const std::string& result : std::exchange(expression.results, {})) {
    const std::string number(takeField(numbers, '\n'));
    expression.plain = withName(expression.plain, result, number);
    expression.checked = withName(expression.checked, result, number);
  }
  co_return expression;
}

}  // namespace cudap::debugger
