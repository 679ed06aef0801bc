package dev.repeatlimit.processor.expression;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.expression.Syntax.Atom;
import dev.repeatlimit.processor.expression.Syntax.Comparison;
import dev.repeatlimit.processor.expression.Syntax.Literal;
import dev.repeatlimit.processor.expression.Syntax.LiteralKind;
import dev.repeatlimit.processor.expression.Syntax.Operand;
import dev.repeatlimit.processor.expression.Syntax.Path;
import dev.repeatlimit.processor.expression.Syntax.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses key paths and success conditions. Invalid text throws a {@link DiagnosticCode#SYNTAX}
 * error.
 */
public final class PathParser {
  private static final String KEY_HINT =
      "A key is a path such as #order.id, a 'literal', or several of them joined with + or ?:";
  private static final String CONDITION_HINT =
      "A condition is a path such as #result.success, or a comparison such as #result.code == 200, or several of them joined with && or ||";
  private static final Pattern NUMBER =
      Pattern.compile("(-?)0*([0-9]{1,18}(?:\\.[0-9]{1,18})?)[lL]?(?![0-9])");

  private final String text;
  private final String hint;
  private int position;

  private PathParser(String text, String hint) {
    this.text = text;
    this.hint = hint;
  }

  /** Parses the key path {@code text} into the operands that {@code +} concatenates. */
  public static List<Operand> parseKey(String text) {
    PathParser parser = new PathParser(text, KEY_HINT);
    List<Operand> operands = new ArrayList<>();
    boolean hasUngroupedFallback = false;
    do {
      boolean grouped = parser.consume("(");
      Operand operand = parser.parseOperand();
      if (grouped) {
        parser.expect(")");
      }
      operands.add(operand);
      hasUngroupedFallback |= !grouped && operand.alternatives().size() > 1;
    } while (parser.consume("+"));
    parser.expectEnd();
    if (hasUngroupedFallback && operands.size() > 1) {
      throw new ValidationException(
          DiagnosticCode.SYNTAX,
          "parentheses",
          text.indexOf("?:") + 1,
          "In a concatenation, write a fallback as (#a ?: 'b')");
    }
    return operands;
  }

  /** Parses the condition {@code text} into a disjunction of conjunctions. */
  static List<List<Comparison>> parseCondition(String text) {
    PathParser parser = new PathParser(text, CONDITION_HINT);
    List<List<Comparison>> anyOf = new ArrayList<>();
    do {
      List<Comparison> allOf = new ArrayList<>();
      do {
        allOf.add(parser.parseComparison());
      } while (parser.consume("&&") || parser.consumeWord("and"));
      anyOf.add(allOf);
    } while (parser.consume("||") || parser.consumeWord("or"));
    parser.expectEnd();
    return anyOf;
  }

  private Comparison parseComparison() {
    boolean negated = consume("!") || consumeWord("not");
    skipWhitespace();
    int start = position;
    if (!(parseAtom() instanceof Path path)) {
      position = start;
      throw createSyntaxError("#result", hint);
    }
    for (String operator :
        negated ? List.<String>of() : List.of("==", "!=", "<=", ">=", "<", ">")) {
      if (consume(operator)) {
        return new Comparison(
            path,
            operator,
            consumeWord("null") ? new Literal(LiteralKind.NULL, "null") : parseAtom());
      }
    }
    return new Comparison(path, negated ? "!" : "", null);
  }

  private Operand parseOperand() {
    List<Atom> alternatives = new ArrayList<>();
    do {
      alternatives.add(parseAtom());
    } while (alternatives.getLast() instanceof Path && consume("?:"));
    return new Operand(alternatives);
  }

  private Atom parseAtom() {
    if (consume("#")) {
      return new Path(parseName("a parameter's name"), false, parseSteps());
    }
    Literal literal = parseLiteral();
    if (literal != null) {
      return literal;
    }
    int start = position;
    if (consumeWord("T") && consume("(")) {
      StringJoiner type = new StringJoiner(".");
      do {
        type.add(parseName("a type's name"));
      } while (consume("."));
      expect(")");
      List<Step> steps = parseSteps();
      if (steps.isEmpty() || steps.getFirst().index() != null) {
        throw createSyntaxError(
            "a static method or field", "Write T(com.acme.UserContext).currentUserId()");
      }
      return new Path(type.toString(), true, steps);
    }
    position = start;
    boolean isUnprefixedName =
        position < text.length()
            && Character.isJavaIdentifierStart(text.codePointAt(position))
            && !text.startsWith("${", position);
    throw createSyntaxError(
        "a path or a literal",
        isUnprefixedName
            ? "Write #%1$s for a parameter, or '%1$s' for fixed text".formatted(peekName())
            : hint);
  }

  private List<Step> parseSteps() {
    List<Step> steps = new ArrayList<>();
    while (true) {
      boolean nullSafe = consume("?.");
      if (consume("[")) {
        Literal index = parseLiteral();
        if (index == null) {
          throw createSyntaxError("a number or a 'key'", "Write #items[0] or #headers['id']");
        }
        expect("]");
        steps.add(new Step("", false, index, nullSafe));
      } else if (nullSafe || consume(".")) {
        String name = parseName("a property's name");
        boolean isCall = consume("(");
        if (isCall && !consume(")")) {
          throw createSyntaxError("')'", "A method in a path takes no arguments");
        }
        steps.add(new Step(name, isCall, null, nullSafe));
      } else {
        return steps;
      }
    }
  }

  private @Nullable Literal parseLiteral() {
    for (String quote : List.of("'", "\"")) {
      if (consume(quote)) {
        return new Literal(LiteralKind.TEXT, parseQuotedString(quote));
      }
    }
    for (String word : List.of("true", "false")) {
      if (consumeWord(word)) {
        return new Literal(LiteralKind.BOOLEAN, word);
      }
    }
    Matcher number = NUMBER.matcher(text).region(position, text.length());
    if (!number.lookingAt()) {
      return null;
    }
    position = number.end();
    return new Literal(LiteralKind.NUMBER, number.group(1) + number.group(2));
  }

  /** Parses up to the closing {@code quote}. As in SpEL, a doubled quote is an escaped quote. */
  private String parseQuotedString(String quote) {
    StringBuilder value = new StringBuilder();
    while (true) {
      int end = text.indexOf(quote, position);
      if (end < 0) {
        position = text.length();
        throw createSyntaxError("a closing " + quote, "Write a quote inside text twice");
      }
      value.append(text, position, end);
      position = end + 1;
      if (!text.startsWith(quote, position)) {
        return value.toString();
      }
      value.append(quote);
      position++;
    }
  }

  private String parseName(String expectedToken) {
    skipWhitespace();
    String name = peekName();
    if (name.isEmpty() || !Character.isJavaIdentifierStart(name.codePointAt(0))) {
      throw createSyntaxError(expectedToken, hint);
    }
    position += name.length();
    return name;
  }

  private String peekName() {
    int end = position;
    while (end < text.length() && Character.isJavaIdentifierPart(text.codePointAt(end))) {
      end = text.offsetByCodePoints(end, 1);
    }
    return text.substring(position, end);
  }

  private boolean consumeWord(String word) {
    skipWhitespace();
    boolean matches = peekName().equalsIgnoreCase(word);
    position += matches ? word.length() : 0;
    return matches;
  }

  private boolean consume(String symbol) {
    skipWhitespace();
    boolean matches = text.startsWith(symbol, position);
    position += matches ? symbol.length() : 0;
    return matches;
  }

  private void expect(String symbol) {
    if (!consume(symbol)) {
      throw createSyntaxError("'" + symbol + "'", hint);
    }
  }

  private void expectEnd() {
    skipWhitespace();
    if (position < text.length()) {
      throw createSyntaxError(
          "the end",
          text.charAt(position) == ',' ? "Write several keys as {\"#a\", \"#b\"}" : hint);
    }
  }

  private void skipWhitespace() {
    while (position < text.length()
        && (Character.isWhitespace(text.charAt(position))
            || Character.isSpaceChar(text.charAt(position)))) {
      position++;
    }
  }

  private ValidationException createSyntaxError(String expectedToken, String fixHint) {
    return new ValidationException(DiagnosticCode.SYNTAX, expectedToken, position + 1, fixHint);
  }
}
